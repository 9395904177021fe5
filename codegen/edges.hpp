#pragma once

#include <string>

#include "codegen/scope.hpp"

namespace lazy::detail {

/// The statements with which a map kernel computes its edges; empty if it has none.
std::string edge_statements(kernel_context& kernel);

}  // namespace lazy::detail
