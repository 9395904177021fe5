#pragma once

#include <string>

#include <lazy_array/evaluation.hpp>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// What evaluating the roots would do, in words or as a drawing. It changes no node.
std::string explain(const node_list& roots, const explain_options& options);

}  // namespace lazy::detail
