#pragma once

#include "lib/algorithms/executor.hpp"

// The kernels of codegen/skeletons/product.cl and attention.cl, for the GPU schedule. Operands are float32 or float64
// stacks of matrices: stored with any strides, or expressions. With `may_round`, float32 factors may lose all but 11
// bits.
namespace lazy::detail {

/// Writes `a @ b` to a stored `target` of its shape, with any strides. The operands may lie elsewhere in the same
/// buffer. If there is a `store`, it writes that elementwise expression instead, in which parameter 0 is an element of
/// the product. It may read the target's own element.
void multiply_into(executor& place, const node_ref& a, const node_ref& b, const node_ref& target,
                   const node_ref& store = {}, bool may_round = false);

/// Folds `elements`, expressions of an element of `a @ b`, over each tile's part of each row. Gives the parts of the
/// states, with a column for each tile.
node_list fold_tiles(executor& place, const node_ref& a, const node_ref& b, const node_list& elements,
                     const reducer& functions, bool may_round);

/// The results of a job with `attention_attributes`, as stacks; or none if one kernel does not suit its sizes.
node_list attend_in_tiles(executor& place, const primitive_job& job);

}  // namespace lazy::detail
