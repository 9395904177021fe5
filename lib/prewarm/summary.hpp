#pragma once

#include <string>

#include "lib/graph/flat_graph.hpp"

// Graphs in words that their author can recognise.
namespace lazy::detail {

/// The roots of a graph as a short formula, and then the types and shapes of its operands. It fits a line or two.
std::string summary_of(const flat_graph& graph);
/// What one node does, as in `subtract of float64` or `astype from int32 to float32`.
std::string operation_of(const flat_graph& graph, std::size_t position);

}  // namespace lazy::detail
