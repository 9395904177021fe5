#pragma once

#include <vector>

#include "lib/graph/walk.hpp"

// A loop of stencils leaves several rounds in one graph. Evaluated a round at a time, they all take one plan, and only
// the arrays that go from round to round are stored. Both functions need the walk to be valid.
namespace lazy::detail {

/// Whether a walk has no write and no primitive, and shifts the elements of an array that it has yet to compute.
bool has_pending_stencil(const walk& nodes);

/// If the work of such a walk repeats, in the order in which it was written: for each round but the last, oldest first,
/// the nodes that later rounds need of it.
std::vector<node_list> results_of_steps(const walk& nodes);

}  // namespace lazy::detail
