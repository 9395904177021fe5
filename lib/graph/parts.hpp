#pragma once

#include <cstdint>

#include "lib/graph/index_map.hpp"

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
/// pending and are listed.
node_ref make_part(node_ref source, const index_map& map, shape extents);

/// A stored node over the same memory, if `value` only rearranges stored elements in a way that strides can express.
/// Otherwise `value`. Call it without `graph_mutex`.
node_ref stored_form(node_ref value);

/// Whether two nodes are the same view of the same array. Call it without `graph_mutex`.
bool is_same_part(const node& first, const node& second);

}  // namespace lazy::detail
