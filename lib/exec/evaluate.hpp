#pragma once

#include <span>
#include <string>

#include "lib/graph/walk.hpp"
#include "lib/runtime/queue.hpp"

// The caller holds a reference to every node that it passes, and not `graph_mutex`.
namespace lazy::detail {

/// Plans the roots together, queues the work and makes them stored. Gives the queue, or null if there was no work.
queue* evaluate(std::span<node* const> roots, keep_held policy = keep_held::when_repeated);
inline queue* evaluate(const node_ref& root, keep_held policy = keep_held::when_repeated) {
    node* const target = root.get();
    return evaluate(std::span(&target, 1), policy);
}

/// The queue that evaluating these nodes would use.
queue& queue_for(std::span<node* const> roots);
class rehearsal;
/// The rehearsal that would take the place of evaluating these nodes, or null.
rehearsal* rehearsal_of(std::span<node* const> roots);

enum class write_outcome {
    done,
    /// Something other than the owner and the writes themselves can still read the memory.
    observed,
    /// The values would have to be stored first.
    overlaps,
};

/// Carries out `assign` nodes whose targets are parts of the stored `owner`, if that can be done in place.
/// One reference to `owner` is taken to be the array that is written.
write_outcome write_in_place(node& owner, std::span<node* const> writes, bool may_stage);
/// Whether nothing can read the memory of the stored `owner` but one reference to it.
bool is_sole_owner(node& owner);

/// The queue that owns the memory of `value` or of its first operand that has any; else the current queue.
queue& queue_of(node& value);

/// Evaluates a node that a loop has just assigned, if its graph is deep or keeps much memory alive.
/// If that fails, the node stays pending.
void bound_growth(node& assigned) noexcept;
/// False if `bound_growth` would certainly do nothing. It takes no lock.
bool may_have_outgrown(const node& value) noexcept;
/// The depth past which even a node that is not assigned to anything is evaluated.
inline constexpr int deepest_graph = 4096;

}  // namespace lazy::detail
