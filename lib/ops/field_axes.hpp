#pragma once

#include <cstddef>

#include "lib/core/structs.hpp"
#include "lib/ops/handles.hpp"

// A field with a shape is one element inside its struct, and an array with further axes outside it.
// A traced value has no axes, so there it stays one element, which integers index and `to_vectors` converts.
namespace lazy::detail {

/// Field `position` of a settled value, with the field's own axes, if it has any, last.
node_ref field_with_axes(const node_ref& value, std::size_t position);
/// A field of `type` from vectors of its shape, or from values whose last axes broadcast to that.
node_ref field_from(operand given, dtype type);
/// The part of a traced field that an index of integers leads to.
node_ref part_of_field(const node_ref& field, const index_list& items);
/// The elements of a field with a shape; any other type itself.
dtype field_element(dtype type);

}  // namespace lazy::detail
