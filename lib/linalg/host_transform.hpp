#pragma once

#include <cstddef>

#include "lib/core/transform_spec.hpp"

namespace lazy::detail {

/// Computes a transform of dense host memory with KISS FFT, in float64 whatever its type.
void transform_on_host(const transform_spec& spec, const std::byte* input, std::byte* output);

}  // namespace lazy::detail
