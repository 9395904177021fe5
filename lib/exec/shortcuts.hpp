#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lib/core/storage.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/host/loop_table.hpp"

// Work on single numbers and on small arrays that the host does at once, with no plan. Which work that is follows from
// the program alone, so the graphs of the rest are the same in every run. Nobody here holds `graph_mutex`.
namespace lazy::detail {

/// False without the host, and where every evaluation must be the one that a manifest or a compiled function has.
bool takes_shortcuts();

/// Whether a node is stored where its elements can be loaded at once.
inline bool is_at_hand(const node& value) {
    return value.is_stored() && value.memory->is_from_host && !value.memory->is_external && !value.memory->checks;
}

/// A constant for the element at a byte offset of a real array that is at hand.
node_ref load_element(const node& stored, std::int64_t offset);
/// The bytes that an array holds for a real constant.
std::uint64_t stored_bits(const node& constant);

/// The loop of a node with inputs, if it is an op, a cast or a call; otherwise null.
const host::loop* loop_of(const node& each);
/// A constant in place of a new 0-d node that is computed from constants alone. Any other is given back.
node_ref folded(node_ref value);

/// Whether the caller's one reference is the only way to the elements of an array that is at hand.
inline bool is_sole_owner(const node& stored) {
    return stored.references.load(std::memory_order_acquire) == 1 && stored.memory.use_count() == 1;
}

/// Copies elements of `size` bytes between two layouts of one shape, which have no element in common.
void copy_elements(std::size_t size, const shape& extents, std::byte* to, const stored_layout& to_layout,
                   const std::byte* from, const stored_layout& from_layout);

}  // namespace lazy::detail
