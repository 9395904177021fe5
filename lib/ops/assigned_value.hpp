#pragma once

#include <fmt/format.h>

#include <cmath>

#include "lib/core/numpy_class.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {

/// As `operand_as`, for a value that is written to elements. A float number loses its fraction on the way to integers,
/// but must lie in their range: a NaN that marks a value as missing would otherwise pass for a 0.
inline node_ref assigned_as(std::string_view name, operand&& value, dtype type) {
    const type_id id = component_type(type).id();
    if (value.weak && is_floating(value.value.id()) && is_integer(id)) {
        const double whole = std::trunc(value.value.real());
        if (std::isnan(whole)) {
            throw value_error(
                fmt::format("{}: no {} stands for NaN; convert the array to floats with astype", name, type.name()));
        }
        const double past = std::ldexp(1, static_cast<int>(8 * size_of(id)) - (is_signed(id) ? 1 : 0));
        if (whole >= past || whole < (is_signed(id) ? -past : 0)) {
            throw also<type_error>(numpy_class::overflow,
                                   fmt::format("{}: the scalar {} does not fit {}; convert the array with astype first",
                                               name, value.value.real(), type.name()));
        }
    }
    return operand_as(name, std::move(value), type);
}

}  // namespace lazy::detail
