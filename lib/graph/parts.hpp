#pragma once

#include <cstdint>

#include "lib/graph/index_map.hpp"
#include "lib/graph/pending.hpp"

// A small part of a stored array stays a pending `view`. A stored node would hold all of the memory for good, and make
// every write to the array copy it. A pending one can be copied out instead, when that is called for.
namespace lazy::detail {

constexpr bool is_small_part(std::int64_t part_bytes, std::int64_t whole_bytes) {
    return part_bytes <= whole_bytes / 4;
}

constexpr bool only_rearranges(node_kind kind) {
    return kind == node_kind::view || kind == node_kind::reshape || kind == node_kind::leaf;
}

/// As `make_view`, for a part that the user is given. Small parts, and parts of memory that others can write, stay
/// pending and are listed; but a part takes the place of a source that nothing else holds.
node_ref make_part(node_ref source, const index_map& map, shape extents);

/// Lists a node that no other thread has seen yet, if it is much smaller than a large array that it keeps alive.
inline void list_if_small(node& value) {
    constexpr std::int64_t large = 16 << 10;
    if (value.largest_source < large || value.is_listed || value.open != 0 || value.references != 1) return;
    if (value.is_stored() || value.kind() == node_kind::masked) return;
    if (is_small_part(value.bytes(), value.largest_source)) list_small_result(value);
}

/// A stored node over the same memory, if `value` only rearranges stored elements in a way that strides can express.
/// Otherwise `value`. Call it without `graph_mutex`.
node_ref stored_form(node_ref value);
/// Makes the node itself that stored node, if there is one outside the user's memory, where later writes would show
/// through it. The caller holds `graph_mutex`.
void store_in_stored_form(node& value);
/// Whether it is worth asking either of them.
inline bool may_have_stored_form(const node& value) {
    return only_rearranges(value.kind()) || value.kind() == node_kind::pack;
}

}  // namespace lazy::detail
