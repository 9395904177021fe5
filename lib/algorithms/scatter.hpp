#pragma once

#include "lib/algorithms/skeleton_call.hpp"

// All nodes here have one axis. Nothing else reads the memory of the stored targets, and positions are in range.
namespace lazy::detail {

/// `scatter` of several arrays of one length through the same positions, in one kernel.
void scatter_all(const node_list& targets, const node_ref& positions, const node_list& values);

/// Under the CPU schedule: for each element in turn, writes `updates` at its position. They are expressions of the
/// targets there and of `parameters_like(elements)`.
void scatter_in_order(const workplace& place, const node_list& targets, const node_ref& positions,
                      const node_list& elements, const node_list& updates);

}  // namespace lazy::detail
