#pragma once

#include <vector>

#include "lib/graph/attributes.hpp"
#include "lib/plan/offset_symbols.hpp"

namespace lazy::detail {

/// A node whose attributes have 0 in place of each offset.
struct symbolic_node : flat_node {
    /// A stored node's offset in bytes, or a map's start along each axis of its source.
    std::vector<symbolic_offset> offsets = {};
};

/// All that the planner's passes see of a graph. Nodes keep their positions.
struct symbolic_graph {
    std::vector<symbolic_node> nodes;
    std::vector<bool> buffer_is_spent;
    offset_symbols offsets;
};

/// Numbers the symbols in the order in which `walk::describe` lists the offsets.
symbolic_graph replace_offsets_with_symbols(const flat_graph& graph, bool stretches);

}  // namespace lazy::detail
