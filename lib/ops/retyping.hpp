#pragma once

#include "lib/ops/handles.hpp"

// An array's bytes as elements of another type. The host is little-endian, and so is every device that we run on.
namespace lazy::detail {

/// The shape after a `retype_step`. Throws if the last axis does not hold a whole number of the new elements.
shape retyped_extents(shape extents, dtype from, dtype to);
/// `value` may have a pending extent.
node_ref retyped_node(node_ref value, dtype type);
/// `old` with the bytes of `changed`, which is `retyped_node` of it after a write.
node_ref with_changed_bytes(const node_ref& old, const node_ref& changed);

}  // namespace lazy::detail
