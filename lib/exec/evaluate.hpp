#pragma once

#include <span>
#include <string>

#include "lib/graph/walk.hpp"
#include "lib/runtime/queue.hpp"

// The caller holds a reference to every node that it passes, and not `graph_mutex`.
namespace lazy::detail {

/// Runs the writes and primitives below the roots, plans the rest together, queues it and makes the roots stored.
/// Gives the queue, or null if there was no work. A root that only shows stored elements keeps their layout.
/// The versions that share a pass with the roots are stored too, unless the policy is `none`.
queue* evaluate(std::span<node* const> roots, keep_held policy = keep_held::when_repeated);
inline queue* evaluate(const node_ref& root, keep_held policy = keep_held::when_repeated) {
    node* const target = root.get();
    return evaluate(std::span(&target, 1), policy);
}

/// The same without the current versions of other arrays, for work that comes earlier in the program than they do.
void evaluate_alone(std::span<node* const> roots);

/// Evaluates each list in turn, and lets go of it.
void evaluate_steps(std::vector<node_list> steps);

/// The queue that evaluating these nodes would use.
queue& queue_for(std::span<node* const> roots);
class rehearsal;
/// The rehearsal that would take the place of evaluating these nodes, or null.
rehearsal* rehearsal_of(std::span<node* const> roots);

/// A stored node over the elements of `value`, if it only shows those of a stored array or of a write, which is then
/// run. Otherwise `value`. A part that the user holds thus stays pending, and can still be copied out.
node_ref shown_memory(node_ref value);

/// The queue that owns the memory of `value` or of its first operand that has any; else the current queue.
queue& queue_of(node& value);

}  // namespace lazy::detail
