#pragma once

#include <string_view>

#include "lib/graph/axes.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// `array` as a stack of matrices of the type that it is factorised in. Throws unless it can be one.
node_ref matrices_of(std::string_view name, handle array);
node_ref square_matrices_of(std::string_view name, handle array);

}  // namespace lazy::detail
