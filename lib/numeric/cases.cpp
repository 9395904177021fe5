// Telling the cases of an element apart, and giving each case its value.
#include <fmt/format.h>

#include <limits>

#include <lazy_array/cases.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double largest_of(type_id type) {
    constexpr double largest_half = 65504;
    if (type == type_id::float64) return std::numeric_limits<double>::max();
    return type == type_id::float32 ? std::numeric_limits<float>::max() : largest_half;
}

/// A replacement for some of the real `values`, in their type.
any_array replacement_for(const any_array& values, const operand& given) {
    if (const dtype type = own_type(given); is_compound(type.id()))
        throw type_error(fmt::format("nan_to_num: a replacement is real, not {}", type.name()));
    any_array converted = as_array("nan_to_num", given, values.dtype());
    return converted.ndim() == 0 ? converted : lazy::broadcast_to(std::move(converted), values.shape());
}

any_array with_finite_values(const any_array& values, const replacements& given) {
    const double largest = largest_of(values.dtype().id());
    any_array result = where(isnan(values), replacement_for(values, given.nan), values);
    result = where(values == infinity, replacement_for(values, given.posinf.value_or(largest)), std::move(result));
    return where(values == -infinity, replacement_for(values, given.neginf.value_or(-largest)), std::move(result));
}

}  // namespace

handle isposinf(handle array) { return as_real_float("isposinf", std::move(array)) == infinity; }

handle isneginf(handle array) { return as_real_float("isneginf", std::move(array)) == -infinity; }

handle isnat(handle array) {
    if (const dtype type = array.dtype(); !type.is_date() && !type.is_duration())
        throw type_error(fmt::format("isnat: takes dates or durations, not {}; use isnan for numbers", type.name()));
    return isnan(untyped(std::move(array)));
}

handle iscomplex(handle array) {
    if (!is_complex(array.dtype().id())) return detail::zeros(array.shape(), type_id::bool_);
    return untyped(imag(std::move(array))) != 0;
}

handle real_if_close(handle array, double tolerance) {
    if (!is_complex(array.dtype().id())) return array;
    if (tolerance > 1) tolerance *= array.dtype() == type_id::complex64 ? 0x1p-23 : 0x1p-52;
    return lazy::all(abs(untyped(imag(array))) < tolerance) ? real(std::move(array)) : array;
}

handle array_equiv(handle a, handle b) {
    const shape first = a.shape();
    const shape second = b.shape();
    for (std::size_t back = 1; back <= std::min(first.size(), second.size()); ++back) {
        const auto [least, most] = std::minmax(first[first.size() - back], second[second.size() - back]);
        if (least != most && least != 1 && most != 1) return as_array(false);
    }
    return lazy::all(untyped(std::move(a)) == untyped(std::move(b)));
}

handle nan_to_num(handle array, replacements values) {
    const any_array given = untyped(std::move(array));
    if (given.dtype().id() == type_id::vector) return to_vectors(nan_to_num(from_vectors(given), std::move(values)), 0);
    if (is_floating(given.dtype().id())) return with_finite_values(given, values);
    if (!is_complex(given.dtype().id())) return given;
    return lazy::make_complex(with_finite_values(lazy::real(given), values),
                              with_finite_values(lazy::imag(given), values));
}

handle select_case(std::vector<handle> conditions, std::vector<operand> choices, operand otherwise) {
    if (conditions.size() != choices.size() || conditions.empty()) {
        throw value_error(
            fmt::format("select: {} conditions and {} choices do not make pairs", conditions.size(), choices.size()));
    }
    for (const handle& each : conditions) {
        if (each.dtype() != type_id::bool_)
            throw type_error("select: the conditions must be of type bool; compare them with 0");
    }
    choices.push_back(std::move(otherwise));
    const dtype type = common_type(choices);
    any_array result = as_array("select", std::move(choices.back()), type);
    for (std::size_t i = conditions.size(); i-- > 0;) {
        result = where(untyped(std::move(conditions[i])), as_array("select", std::move(choices[i]), type),
                       std::move(result));
    }
    return result;
}

handle isclose_within(operand a, operand b, operand rtol, operand atol, bool equal_nan) {
    const auto is_plain = [](const operand& each) { return each.weak && !is_complex(each.value.id()); };
    if (is_plain(rtol) && is_plain(atol)) {
        return isclose(std::move(a), std::move(b),
                       {.rtol = rtol.value.real(), .atol = atol.value.real(), .equal_nan = equal_nan});
    }
    const any_array is_same = untyped(isclose(a, b, {.rtol = 0, .atol = 0, .equal_nan = equal_nan}));
    // Differences of integers would wrap. A number stays weak, and so does its magnitude.
    const std::complex<double> number(b.value.real(), b.value.imag());
    if (!b.weak) b = as_array(std::move(b)) * 1.0;
    if (b.weak && !is_complex(b.value.id())) b = number.real();
    const operand magnitude = b.weak ? operand(std::abs(number)) : operand(abs(as_array(b)));
    const any_array is_finite =
        b.weak ? as_array(std::isfinite(number.real()) && std::isfinite(number.imag())) : isfinite(as_array(b));
    const operand share = rtol.weak && b.weak ? operand(rtol.value.real() * std::abs(number))
                                              : operand(combined(op::multiply, std::move(rtol), magnitude));
    const any_array distance = abs(combined(op::subtract, std::move(a), std::move(b)));
    return (distance <= combined(op::add, std::move(atol), share) && is_finite) || is_same;
}

}  // namespace lazy::detail
