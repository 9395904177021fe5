#pragma once

#include "lib/algorithms/skeleton_call.hpp"

// All nodes here have one axis. Nothing else reads the memory of the stored targets, and positions are in range.
namespace lazy::detail {

/// `scatter` of several arrays of one length through the same positions, in one kernel.
void scatter_all(const node_list& targets, const node_ref& positions, const node_list& values);

/// Adds `values[i]` to `target[positions[i]]`, in an order that is the same in every run. The values may be of a
/// wider type; sums are then made in that, and converted.
void scatter_add(const node_ref& target, const node_ref& positions, const node_ref& values);

}  // namespace lazy::detail
