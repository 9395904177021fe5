#pragma once

#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// The reductions of a walk whose pending operand other reductions outside it take along the same axes, and those
/// others. Stored together they share one pass, and the operand is never stored. The caller holds `graph_mutex`.
node_list reductions_with_siblings(const walk& nodes);

}  // namespace lazy::detail
