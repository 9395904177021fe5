#pragma once

#include "lib/graph/flat_graph.hpp"
#include "lib/prewarm/json.hpp"

// The `nodes` of a manifest's line.
namespace lazy::detail {

json nodes_to_json(const flat_graph& graph);

/// Builds each node with its factory, over stand-ins, so that the factories' checks hold for a file too.
/// Throws `value_error` with the position of a bad node.
node_list nodes_from_json(const json& nodes);

}  // namespace lazy::detail
