#pragma once

#include <vector>

#include "lib/registry/registry.hpp"

namespace lazy::registry {

/// One function for each row of the op table.
std::vector<function> elementwise_functions();

}  // namespace lazy::registry
