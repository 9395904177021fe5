#pragma once

#include <cstdint>
#include <span>

#include "lib/graph/primitive_attributes.hpp"
#include "lib/linalg/host_stack.hpp"

namespace lazy::detail {

/// The results of `solve`, `inv`, `det`, `slogdet` or `cholesky` at one position of the stack `batch`, by LAPACK.
/// Throws `bad_matrix`.
void solve_on_host(const factorisation_attributes& how, std::span<const host_stack> inputs, const shape& batch,
                   std::int64_t position, std::span<const host_stack> results);

}  // namespace lazy::detail
