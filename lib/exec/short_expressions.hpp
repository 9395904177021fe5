#pragma once

#include <optional>

#include "lib/core/extents.hpp"
#include "lib/graph/node.hpp"
#include "lib/host/strided_array.hpp"

// Small work straight from its nodes, where finding or making a plan would take longer than the work: elementwise ops,
// views and reductions. What the user holds on the way is stored. `small_work.hpp` says which work is small.
namespace lazy::detail {

class engine_turn;

/// Stores the node, if it is such work. It may let go of the turn's lock, to wait.
bool try_to_compute_at_once(node& root, engine_turn& turn);

// The rest are called without `graph_mutex` and with the shortcuts on. They never wait.

enum class attempt : std::uint8_t {
    done,
    /// It would be done after `bring_to_hand`, and may not be done in any other way.
    must_wait,
    declined,
    /// It has met a bad index, which only a plan can report.
    faulted,
};

/// Where the elements of a stored node of a few axes lie.
host::strided_array elements_of(const node& stored);

/// Some elements of a stored array, no two of which lie in the same place.
struct written_part {
    node& array;
    host::axis_numbers extents;
    host::strided_array elements;
};
/// Stores `value`, which has the array's type and broadcasts to the part, or with an `update` that op of the part and
/// the value. The caller has one reference to each node, and gives up the one to `value` if this is done. It is
/// declined if anything else could see the write.
attempt try_to_write(const written_part& part, node& value, std::optional<op> update = std::nullopt);

/// Gives the bits of a pending 0-d node that reads a part of an array. `operand` is a node below it that is worth
/// storing only if it is used again, and may be null.
attempt try_to_compute_number(node& value, const node* operand, std::uint64_t& bits);
/// Gives the positions of the least or greatest elements, over one axis or all.
attempt try_to_find_extremes(op extreme, node& values, axis_set axes, node_ref& positions);
/// Gives the running folds of a vector, for an op that keeps its type and is exact in any order.
attempt try_to_accumulate(op operation, node& values, node_ref& folds);

}  // namespace lazy::detail
