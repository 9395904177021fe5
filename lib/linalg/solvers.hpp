#pragma once

#include <cstdint>
#include <optional>

#include "lib/algorithms/skeleton_call.hpp"

// `solve`, `inv`, `det`, `slogdet` and `cholesky` as kernels. Like NumPy, they compute in double whatever the type.
namespace lazy::detail {

constexpr bool is_solver(factorisation_attributes::method routine) {
    using enum factorisation_attributes::method;
    return routine == solve || routine == inv || routine == det || routine == slogdet || routine == cholesky;
}

/// The job's results, or nothing if it is left to LAPACK.
std::optional<node_list> solve_on_device(executor& place, const primitive_job& job);

/// The way for matrices of any size, under the GPU schedule.
node_list solve_by_blocks(executor& any_way, const primitive_job& job);

/// Has a kernel's `store` turn each determinant's `outcome` into the job's results, and gives those.
node_list store_determinants(executor& place, skeleton_call& call, const primitive_job& job);

/// Waits for a kernel's `failure`, and throws `linalg_error` if it names a matrix of the stack.
void require_success(executor& place, const node_ref& failure, const primitive_job& job, const shape& batch);

}  // namespace lazy::detail
