#pragma once

#include <vector>

#include "lib/plan/tasks.hpp"

namespace lazy::detail {

/// Fills in the value of each placement: a load where the node is stored or cut, and otherwise its operation.
/// Every decision has been taken by now.
void emit_values(task_graph& cut, const std::vector<merged_node>& nodes, offset_symbols& offsets);

}  // namespace lazy::detail
