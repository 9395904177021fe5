// Elementwise functions that are composed of several ops. None asks for a shape, so a pending extent stays pending.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/loops.hpp>
#include <lazy_array/math.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// float16 would round the factor too coarsely.
any_array scaled(any_array values, double factor) {
    if (values.dtype() != type_id::float16) return std::move(values) * factor;
    return (std::move(values).astype(type_id::float32) * factor).astype(type_id::float16);
}

any_array rounded_reals(const any_array& values, std::int64_t decimals) {
    const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
    return (decimals > 0 ? rint(values * scale) / scale : rint(values / scale) * scale).astype(values.dtype());
}

/// Two integers without their signs, as unsigned ones, which also hold that of the least.
struct magnitudes {
    magnitudes(std::string_view name, operand x1, operand x2) : type(common_type(std::array{x1, x2})) {
        require_integers(name, type);
        const dtype word = integer_type(false, type.itemsize());
        first = abs(as_array(name, std::move(x1), type)).astype(word);
        second = abs(as_array(name, std::move(x2), type)).astype(word);
    }

    /// Euclid's algorithm.
    any_array divisor() const {
        return std::get<0>(while_loop(
            std::tuple(first, second), [](const auto& /*a*/, const auto& b) { return b != 0; },
            [](const auto& a, const auto& b) { return std::tuple(b, a % b); }));
    }

    dtype type;
    any_array first, second;
};

}  // namespace

handle rint_as_float(handle array) { return rint(as_float(std::move(array))); }

handle round_to_places(handle array, std::int64_t decimals) {
    const type_id type = array.dtype().id();
    if (type == type_id::bool_ && decimals != 0)
        throw type_error("round: bool has no decimal places; convert it with astype");
    if (type == type_id::bool_) return rint_as_float(std::move(array));
    any_array values = untyped(std::move(array));
    if (decimals == 0 || (decimals > 0 && is_integer(type))) return rint(std::move(values));
    if (!is_complex(type)) return rounded_reals(values, decimals);
    return lazy::make_complex(rounded_reals(lazy::real(values), decimals), rounded_reals(lazy::imag(values), decimals));
}

handle absolute_float(handle array) { return abs(as_real_float("fabs", std::move(array))); }

std::pair<handle, handle> divmod(operand x1, operand x2) {
    any_array quotient = combined(op::floor_divide, x1, x2);
    return {std::move(quotient), combined(op::remainder, std::move(x1), std::move(x2))};
}

handle deg2rad(handle array) { return scaled(as_real_float("deg2rad", std::move(array)), std::numbers::pi / 180); }

handle rad2deg(handle array) { return scaled(as_real_float("rad2deg", std::move(array)), 180 / std::numbers::pi); }

handle sinc(handle array) {
    const any_array angles = untyped(std::move(array)) * std::numbers::pi;
    return where(angles == 0, 1, sin(angles) / angles);
}

std::pair<handle, handle> modf(handle array) {
    const any_array x = as_real_float("modf", std::move(array));
    const any_array whole = trunc(x);
    return {copysign(where(isinf(x), 0, x - whole), x), whole};
}

handle heaviside(operand x, operand at_zero) {
    const auto [values, middle] = as_real_floats("heaviside", std::move(x), std::move(at_zero));
    return where(values == 0, middle, where(isnan(values), values, values > 0));
}

handle float_power(operand x1, operand x2) {
    const dtype type = promote_types(promote_types(own_type(x1), own_type(x2)), type_id::float64);
    any_array base = as_array("float_power", std::move(x1), type);
    return x2.weak ? combined(op::pow, std::move(base), std::move(x2))
                   : pow(std::move(base), as_array("float_power", std::move(x2), type));
}

handle logaddexp2(operand x1, operand x2) {
    const auto [first, second] = as_real_floats("logaddexp2", std::move(x1), std::move(x2));
    const dtype wide = promote_types(first.dtype(), type_id::float32);
    const any_array a = first.astype(wide);
    const any_array b = second.astype(wide);
    // Equal infinities have no difference.
    const any_array excess = where(a == b, 1, log1p(exp2(-abs(a - b))) * std::numbers::log2e);
    return (maximum(a, b) + excess).astype(first.dtype());
}

handle gcd(operand x1, operand x2) {
    const magnitudes given("gcd", std::move(x1), std::move(x2));
    return given.divisor().astype(given.type);
}

handle lcm(operand x1, operand x2) {
    const magnitudes given("lcm", std::move(x1), std::move(x2));
    return (floor_divide(given.first, given.divisor()) * given.second).astype(given.type);
}

}  // namespace lazy::detail
