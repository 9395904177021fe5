#pragma once

#include "lib/ops/real_value.hpp"

namespace lazy::detail::reals {

/// What Stirling's formula leaves out of `gammaln(x)`, for `x` from 8.5 on.
real_value stirling_correction(const real_value& x);

}  // namespace lazy::detail::reals
