#pragma once

#include <lazy_array/statistical.hpp>

namespace lazy::detail {

/// Quantiles by any method, from a whole sort of lines that have elements. With `skips_nans` those do not count.
handle ranked_quantiles(handle array, const quantile_points& fractions, const quantile_options& options,
                        bool skips_nans);

}  // namespace lazy::detail
