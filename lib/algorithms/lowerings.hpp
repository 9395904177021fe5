#pragma once

#include "lib/algorithms/executor.hpp"

// The lowerings of the primitives that run as kernels of codegen/skeletons. lib/graph/primitive_attributes.hpp says
// what each computes. Each gives its results stored, or null for one that is not wanted. Operands may be pending, and
// are then computed as the kernels load them.
namespace lazy::detail {

node_list lower_scan(executor& place, const primitive_job& job);
node_list lower_fold(executor& place, const primitive_job& job);
node_list lower_fold_segments(executor& place, const primitive_job& job);
node_list lower_sort(executor& place, const primitive_job& job);
node_list lower_select_neighbours(executor& place, const primitive_job& job);
node_list lower_select_first(executor& place, const primitive_job& job);
node_list lower_count(executor& place, const primitive_job& job);
node_list lower_compact(executor& place, const primitive_job& job);
node_list lower_permute(executor& place, const primitive_job& job);
/// The old versions are stored and dense, and nothing else reads their memory.
node_list lower_scatter(executor& place, const primitive_job& job);
node_list lower_scatter_add(executor& place, const primitive_job& job);

/// Whether a radix select takes the rows of this matrix, and beats sorting them.
bool suits_radix_select(const node_ref& lines);

}  // namespace lazy::detail
