#pragma once

#include <vector>

#include "lib/plan/symbolic_graph.hpp"

namespace lazy::detail {

/// Applies the table of patterns to each node, inputs first. Every node keeps its position, type, shape and values;
/// those that are left without users cost nothing.
void apply_rewrites(std::vector<symbolic_node>& nodes);
/// Turns each `make_exact_quotient` back into the division that it stands for, whose kernel takes any divisor.
void restore_divisions(std::vector<symbolic_node>& nodes);

}  // namespace lazy::detail
