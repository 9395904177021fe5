#pragma once

#include <string>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// What evaluating the roots would do, in words. It changes no node.
std::string explain(const node_list& roots, bool with_source);

}  // namespace lazy::detail
