#pragma once

#include <functional>

#include "lib/ops/algorithms/arguments.hpp"

namespace lazy::detail {

/// A binary search as an expression: how many elements at the start of `sorted`, which has one axis, satisfy
/// `is_before`. That takes an array of elements, and compares them with values of shape `extents`.
node_ref count_before(const node_ref& sorted, const shape& extents,
                      const std::function<any_array(const any_array&)>& is_before);

}  // namespace lazy::detail
