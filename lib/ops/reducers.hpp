#pragma once

#include "lib/graph/build.hpp"

// The reductions whose state has several parts.
namespace lazy::detail {

/// Welford's one-pass variance in the float type `type`. The state is the count, the mean, and the sum of squared
/// deviations. The elements are the value, and with `masked` also whether it counts.
reducer moments_reducer(type_id type, bool masked);

/// The least or greatest value and its position, preferring NaN and then the lowest position. The elements are the
/// value and its position. `in_order` says that a lane meets positions in rising order, which makes a step cheaper.
reducer extreme_reducer(op extreme, type_id type, type_id position_type, bool in_order);

}  // namespace lazy::detail
