#pragma once

#include "lib/core/gemm_call.hpp"
#include "lib/graph/node.hpp"

// Products of stacks of matrices. The operands have one type, at least two axes each, and extents that fit together.
namespace lazy::detail {

/// Whether a BLAS may be worth a node of its own. It depends on no device, but the host's own reduction is slow.
bool suits_blas(const node& a, const node& b, bool is_for_host);

/// For the inputs of a `blas_call`: the product at a row-major position in the stacks, and all of them as a batch.
gemm_call product_at(const node& a, const node& b, std::int64_t position);
gemm_call all_products(const node& a, const node& b);

}  // namespace lazy::detail
