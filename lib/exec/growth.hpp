#pragma once

#include "lib/graph/node.hpp"

// The bounds on what stays pending: on the depth of a graph, and on the memory that pending work keeps alive.
// A failure here leaves the work pending, and its error returns when it is read. Nobody holds `graph_mutex`.
namespace lazy::detail {

/// Evaluates a node that a loop has just assigned, if its graph is deep or keeps much memory alive.
void bound_growth(node& assigned) noexcept;
/// False if `bound_growth` would certainly do nothing. It takes no lock.
bool may_have_outgrown(const node& value) noexcept;
/// The depth past which even a node that is not assigned to anything is evaluated.
inline constexpr int deepest_graph = 4096;

/// Each time that the memory in use has grown by much, runs this thread's writes, and the small results that alone
/// keep large arrays alive.
void limit_pinned_memory();

}  // namespace lazy::detail
