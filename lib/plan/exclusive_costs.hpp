#pragma once

#include "lib/plan/merged_graph.hpp"

namespace lazy::detail {

/// Sets each node's `exclusive_cost`.
void find_exclusive_costs(std::vector<merged_node>& nodes);

}  // namespace lazy::detail
