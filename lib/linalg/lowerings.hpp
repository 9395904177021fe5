#pragma once

#include "lib/algorithms/executor.hpp"

// The lowerings of products, factorisations and transforms.
namespace lazy::detail {

/// In tiles on a GPU and by OpenBLAS on a CPU, or by a reduction where that is faster or there is none.
node_list lower_product(executor& place, const primitive_job& job);
/// Each is one kernel on a GPU. Elsewhere they take blocks of rows, so that the product is never stored whole.
node_list lower_product_fold(executor& place, const primitive_job& job);
node_list lower_attention(executor& place, const primitive_job& job);
/// By the kernels of the solvers, or else by LAPACK.
node_list lower_factorisation(executor& place, const primitive_job& job);
node_list lower_transform(executor& place, const primitive_job& job);

}  // namespace lazy::detail
