#pragma once

#include <cstddef>

#include "lib/core/gemm_call.hpp"

namespace lazy::detail {

/// Whether OpenBLAS is installed.
bool has_openblas();
/// Computes the products in host memory. Every extent and lead fits an int.
void openblas_gemm(const gemm_call& call, const std::byte* a, const std::byte* b, std::byte* result);

}  // namespace lazy::detail
