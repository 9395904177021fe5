#pragma once

#include "lib/algorithms/executor.hpp"
#include "lib/core/gemm_call.hpp"
#include "lib/linalg/products.hpp"

// Products by OpenBLAS, which reads the operands where they lie if it can.
namespace lazy::detail {

bool can_multiply_by_blas(const executor& place, const product_size& size);
/// The stored product, with any `extents` of its size.
node_ref multiply_by_blas(executor& place, const node_ref& a, const node_ref& b, const shape& extents);

/// For the inputs of a `blas_call`: the product at a row-major position in the stacks.
gemm_call product_at(const node& a, const node& b, std::int64_t position);

}  // namespace lazy::detail
