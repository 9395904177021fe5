#pragma once

#include <string_view>

#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// Whether an integer scalar is a value of the integer type.
bool fits(scalar value, type_id type);
/// A 0-d constant of a number or vector type. Throws `type_error`, starting with `name`, if `value` does not fit it.
node_ref constant_of(std::string_view name, scalar value, dtype type);
/// `astype` on a settled node, except that dates and durations never become numbers, or each other.
node_ref convert(node_ref value, dtype type);
/// An operand as a node of `type`. A pending extent stays pending.
node_ref operand_as(std::string_view name, operand&& value, dtype type);
/// What an op gives for operands of a real type that it takes as it is. Nothing if it converts or refuses them.
std::optional<type_id> direct_result(op operation, type_id type);
/// The number type of a vector's components; any other type itself.
inline dtype component_type(dtype type) { return type.id() == type_id::vector ? type.fields()[0].type : type; }
/// `component`, or a vector of them if `model` is a vector.
inline dtype with_components(dtype model, dtype component) {
    return model.id() == type_id::vector ? dtype::vector(component, static_cast<int>(model.fields().size()))
                                         : component;
}

}  // namespace lazy::detail
