#pragma once

#include <cstddef>

#include "lib/core/transform_spec.hpp"

namespace lazy::detail {

/// Transforms dense arrays with KISS FFT, in double precision. Much work is shared among up to so many threads, each of
/// which takes whole lines, so that their number changes no bit.
void transform_on_host(const transform_spec& spec, const std::byte* input, std::byte* output, int threads);

}  // namespace lazy::detail
