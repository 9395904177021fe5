#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lib/core/storage.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"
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

inline void copy_element(std::size_t size, void* to, const void* from) {
    // With a constant size, each of these is one move.
    if (size == 8) return void(std::memcpy(to, from, 8));
    size == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, size);
}

/// The bits that a constant holds for an element of a real type.
inline std::uint64_t loaded_bits(type_id type, const void* element) {
    std::uint64_t bits = 0;
    copy_element(size_of(type), &bits, element);
    if (type == type_id::float16) return bits_of(std::bit_cast<float16>(static_cast<std::uint16_t>(bits)), type);
    return type == type_id::bool_ && bits != 0 ? 1 : bits;
}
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

}  // namespace lazy::detail
