#include "lib/io/float_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace lazy::detail {
namespace {

/// A finite number's text, split at the point.
struct decimal {
    std::string whole;
    std::string fraction;
    int exponent = 0;
};

double rounded_to(type_id type, double value) {
    if (type == type_id::float16) return static_cast<float>(float16(value));
    return type == type_id::float32 ? static_cast<float>(value) : value;
}

/// The size from which a number goes into scientific notation.
double scientific_from(type_id type, double for_double) {
    return type == type_id::float16 ? 1e3 : type == type_id::float32 ? 1e6 : for_double;
}

decimal split(std::string_view text) {
    decimal result;
    if (const std::size_t mark = text.find('e'); mark != std::string_view::npos) {
        std::from_chars(text.data() + mark + (text[mark + 1] == '+' ? 2 : 1), text.data() + text.size(),
                        result.exponent);
        text = text.substr(0, mark);
    }
    const std::size_t point = std::min(text.find('.'), text.size());
    result.whole = text.substr(0, point);
    result.fraction = text.substr(std::min(point + 1, text.size()));
    return result;
}

double value_of(std::string_view text) {
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

std::string shortest_float16(double value) {
    for (int digits = 0;; ++digits) {
        std::string nearest = fmt::format("{:.{}e}", value, digits);
        if (rounded_to(type_id::float16, value_of(nearest)) == value) return nearest;
        // A power of two has twice the room above it, so the next decimal up may do where the nearest does not.
        const double step = std::copysign(std::pow(10.0, split(nearest).exponent - digits), value);
        std::string above = fmt::format("{:.{}e}", value_of(nearest) + step, digits);
        if (rounded_to(type_id::float16, value_of(above)) == value) return above;
    }
}

/// The fewest digits that identify `value`, in scientific notation.
decimal shortest(double value, type_id type) {
    if (type == type_id::float16) return split(shortest_float16(value));
    std::array<char, 32> text{};
    char* const first = text.data();
    constexpr auto style = std::chars_format::scientific;
    const char* end = type == type_id::float32
                          ? std::to_chars(first, first + text.size(), static_cast<float>(value), style).ptr
                          : std::to_chars(first, first + text.size(), value, style).ptr;
    return split({first, end});
}

decimal without_exponent(const decimal& number) {
    const std::string sign = number.whole.starts_with('-') ? "-" : "";
    std::string digits = number.whole.back() + number.fraction;
    if (number.exponent < 0)
        return {sign + "0", std::string(static_cast<std::size_t>(-number.exponent - 1), '0') + digits};
    const std::size_t whole_digits = static_cast<std::size_t>(number.exponent) + 1;
    if (digits.size() < whole_digits) digits.resize(whole_digits, '0');
    return {sign + digits.substr(0, whole_digits), digits.substr(whole_digits)};
}

decimal exactly(double value, bool is_scientific, std::size_t precision) {
    return split(is_scientific ? fmt::format("{:.{}e}", value, precision) : fmt::format("{:.{}f}", value, precision));
}

decimal at_most(double value, type_id type, bool is_scientific, std::size_t precision) {
    decimal number = is_scientific ? shortest(value, type) : without_exponent(shortest(value, type));
    if (number.fraction.size() <= precision) return number;
    number = exactly(value, is_scientific, precision);
    number.fraction.erase(number.fraction.find_last_not_of('0') + 1);
    return number;
}

bool needs_scientific(std::span<const double> values, type_id type, bool suppress) {
    double least = HUGE_VAL;
    double greatest = 0;
    for (const double value : values) {
        if (!std::isfinite(value) || value == 0) continue;
        least = std::min(least, std::abs(value));
        greatest = std::max(greatest, std::abs(value));
    }
    if (greatest >= scientific_from(type, 1e8)) return true;
    return !suppress && (least < rounded_to(type, 1e-4) || rounded_to(type, greatest / least) > 1000);
}

std::string exponent_text(int exponent, std::size_t digits) {
    return fmt::format("e{}{:0{}}", exponent < 0 ? '-' : '+', std::abs(exponent), digits);
}

std::string non_finite_text(double value) { return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf"; }

}  // namespace

std::vector<std::string> aligned_floats(std::span<const double> values, type_id type, const print_options& options,
                                        bool with_plus) {
    const bool is_scientific = needs_scientific(values, type, options.suppress);
    std::vector<decimal> numbers(values.size());
    std::size_t fraction_digits = 0;
    std::size_t exponent_digits = 2;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) continue;
        numbers[i] = at_most(values[i], type, is_scientific, static_cast<std::size_t>(options.precision));
        fraction_digits = std::max(fraction_digits, numbers[i].fraction.size());
        if (std::abs(numbers[i].exponent) >= 100) exponent_digits = 3;
    }

    std::vector<std::string> texts;
    std::size_t width = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::string text = non_finite_text(values[i]);
        if (std::isfinite(values[i])) {
            const bool needs_digits = is_scientific && numbers[i].fraction.size() < fraction_digits;
            const decimal number = needs_digits ? exactly(values[i], true, fraction_digits) : numbers[i];
            text = fmt::format("{}.{:<{}}{}", number.whole, number.fraction, fraction_digits,
                               is_scientific ? exponent_text(number.exponent, exponent_digits) : "");
        }
        if (with_plus && !text.starts_with('-')) text.insert(0, 1, '+');
        width = std::max(width, text.size());
        texts.push_back(std::move(text));
    }
    for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
    return texts;
}

std::string lone_float(double value, type_id type, std::string_view whole_suffix) {
    if (!std::isfinite(value)) return non_finite_text(value);
    const bool is_scientific = value != 0 && (std::abs(value) < 1e-4 || std::abs(value) >= scientific_from(type, 1e16));
    const decimal number = is_scientific ? shortest(value, type) : without_exponent(shortest(value, type));
    const std::string fraction = number.fraction.empty() ? "" : "." + number.fraction;
    if (is_scientific) return number.whole + fraction + exponent_text(number.exponent, 2);
    return number.whole + (fraction.empty() ? std::string(whole_suffix) : fraction);
}

}  // namespace lazy::detail
