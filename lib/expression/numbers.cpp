#include "lib/expression/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <optional>

#include <fmt/format.h>

namespace lazy::language {
namespace {

using detail::op;
using complex = std::complex<double>;

[[noreturn]] void refuse_large() { throw value_error("this integer is too large; write it as a float"); }

template <class T>
T nonzero(T divisor) {
    if (divisor == T{}) throw value_error("division by zero");
    return divisor;
}

// The most negative value is refused too, so that negating and dividing are always safe.
wide_integer checked(bool overflowed, wide_integer result) {
    wide_integer negated = 0;
    if (overflowed || __builtin_sub_overflow(wide_integer{0}, result, &negated)) refuse_large();
    return result;
}

wide_integer plus(wide_integer a, wide_integer b) {
    const bool overflowed = __builtin_add_overflow(a, b, &a);
    return checked(overflowed, a);
}

wide_integer times(wide_integer a, wide_integer b) {
    const bool overflowed = __builtin_mul_overflow(a, b, &a);
    return checked(overflowed, a);
}

template <class T, class Multiply>
T whole_power(T base, wide_integer exponent, Multiply multiply) {
    T result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result = multiply(result, base);
        if (exponent > 1) base = multiply(base, base);
    }
    return result;
}

wide_integer shift_count(wide_integer count) {
    if (count < 0) throw value_error("a shift count is negative");
    return std::min<wide_integer>(count, 127);
}

template <class T>
std::optional<value> compare(op operation, T a, T b) {
    switch (operation) {
        case op::equal: return a == b;
        case op::not_equal: return a != b;
        case op::less: return a < b;
        case op::less_equal: return a <= b;
        case op::greater: return a > b;
        case op::greater_equal: return a >= b;
        default: return std::nullopt;
    }
}

/// What floats and complex numbers have in common.
template <class T>
std::optional<value> arithmetic(op operation, T a, T b) {
    switch (operation) {
        case op::positive: return a;
        case op::negative: return -a;
        case op::add: return a + b;
        case op::subtract: return a - b;
        case op::multiply: return a * b;
        case op::divide: return a / nonzero(b);
        default: return std::nullopt;
    }
}

std::optional<value> on_complex(op operation, complex a, complex b) {
    switch (operation) {
        case op::equal: return a == b;
        case op::not_equal: return a != b;
        case op::pow:
            if (b.imag() != 0 || b.real() != std::trunc(b.real()) || b.real() < 0 || b.real() > 100)
                return std::pow(a, b);
            return whole_power(a, static_cast<int>(b.real()), std::multiplies());
        default: return arithmetic(operation, a, b);
    }
}

double float_modulo(double a, double b) {
    const double rest = std::fmod(a, nonzero(b));
    return rest == 0 ? std::copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

std::optional<value> on_floats(op operation, double a, double b) {
    if (auto result = arithmetic(operation, a, b)) return result;
    switch (operation) {
        case op::remainder: return float_modulo(a, b);
        case op::floor_divide: {
            const double rest = std::fmod(a, nonzero(b));
            const double below = rest != 0 && (rest < 0) != (b < 0) ? 1 : 0;
            return std::copysign(std::round((a - rest) / b) - below, a / b);
        }
        case op::pow:
            if (a < 0 && std::isfinite(a) && std::isfinite(b) && b != std::trunc(b)) return std::pow(complex(a), b);
            return std::pow(b < 0 ? nonzero(a) : a, b);
        default: return compare(operation, a, b);
    }
}

std::optional<value> on_integers(op operation, wide_integer a, wide_integer b) {
    const auto rounds_up = [&] { return a % nonzero(b) != 0 && (a < 0) != (b < 0); };
    switch (operation) {
        case op::positive: return a;
        case op::negative: return -a;
        case op::invert: return plus(-a, -1);
        case op::add: return plus(a, b);
        case op::subtract: return plus(a, -b);
        case op::multiply: return times(a, b);
        case op::floor_divide: return rounds_up() ? a / b - 1 : a / b;
        case op::remainder: return rounds_up() ? a % b + b : a % b;
        case op::bitwise_and: return checked(false, a & b);
        case op::bitwise_or: return a | b;
        case op::bitwise_xor: return checked(false, a ^ b);
        case op::left_shift: return times(a, whole_power<wide_integer>(2, shift_count(b), times));
        case op::right_shift: return a >> shift_count(b);
        case op::pow:
            if (b >= 0) return whole_power(a, b, times);
            [[fallthrough]];
        case op::divide: return on_floats(operation, static_cast<double>(a), static_cast<double>(b));
        default: return compare(operation, a, b);
    }
}

wide_integer as_integer(const value& number) {
    return number.as<bool>() != nullptr ? wide_integer{*number.as<bool>()} : std::get<wide_integer>(number);
}

complex as_complex(const value& number) {
    if (const auto* real = number.as<double>()) return *real;
    return number.as<complex>() != nullptr ? *number.as<complex>() : static_cast<double>(as_integer(number));
}

std::optional<value> parse_integer(std::string_view digits, int base) {
    wide_integer result = 0;
    for (const char& letter : digits) {
        int digit = 0;
        if (std::from_chars(&letter, &letter + 1, digit, base).ec != std::errc()) return std::nullopt;
        result = plus(times(result, base), digit);
    }
    return digits.empty() ? std::nullopt : std::optional<value>(result);
}

std::optional<value> parse_float(std::string_view digits) {
    const bool is_imaginary = digits.ends_with('j') || digits.ends_with('J');
    if (is_imaginary) digits.remove_suffix(1);
    double real = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), real);
    if (end != digits.data() + digits.size()) return std::nullopt;
    if (failure == std::errc::result_out_of_range) real = digits.find('-') == std::string_view::npos ? HUGE_VAL : 0;
    return is_imaginary ? value(complex(0, real)) : value(real);
}

}  // namespace

value parse_number(std::string_view literal) {
    std::string digits(literal);
    std::erase(digits, '_');
    const std::size_t radix =
        digits.size() > 1 && digits[0] == '0' ? std::string_view("bBoOxX").find(digits[1]) : std::string_view::npos;
    std::optional<value> number;
    if (radix != std::string_view::npos) {
        constexpr int bases[] = {2, 8, 16};
        number = parse_integer(std::string_view(digits).substr(2), bases[radix / 2]);
    } else {
        number = digits.find_first_not_of("0123456789") == std::string::npos ? parse_integer(digits, 10)
                                                                             : parse_float(digits);
    }
    if (!number) throw value_error(fmt::format("'{}' is not a number", literal));
    return *number;
}

value apply_to_numbers(op operation, std::span<const value> operands) {
    const value& a = operands.front();
    const value& b = operands.back();
    const auto either_is = [&]<class T>(T /*kind*/) { return a.as<T>() != nullptr || b.as<T>() != nullptr; };
    const std::optional<value> result = either_is(complex()) ? on_complex(operation, as_complex(a), as_complex(b))
                                        : either_is(0.0)
                                            ? on_floats(operation, as_complex(a).real(), as_complex(b).real())
                                            : on_integers(operation, as_integer(a), as_integer(b));
    if (!result) {
        throw type_error(fmt::format("{} does not take {}", detail::info(operation).name,
                                     (a.index() > b.index() ? a : b).description()));
    }
    const bool is_logical = a.as<bool>() != nullptr && b.as<bool>() != nullptr && operands.size() == 2 &&
                            detail::info(operation).rule == detail::type_rule::bitwise;
    return is_logical ? value(as_integer(*result) != 0) : *result;
}

}  // namespace lazy::language
