#pragma once

#include <vector>

#include "lib/plan/merged_graph.hpp"
#include "lib/plan/value_pool.hpp"

namespace lazy::detail {

struct lowered_graph {
    std::vector<task> tasks;
    value_pool pool;
    /// The graph's buffers come first, then the outputs.
    int slots = 0;
};

/// Turns the graph into tasks, in one pass from the roots down. Each node gathers the locations at which its users
/// need it, and is then either computed at all of them or stored by a task of its own.
/// With `stage_writes`, the value of every write is stored before any is written.
lowered_graph lower(const std::vector<merged_node>& nodes, int buffers, bool stage_writes, bool ignores_sizes);

}  // namespace lazy::detail
