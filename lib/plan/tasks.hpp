#pragma once

#include <vector>

#include "lib/plan/cuts.hpp"
#include "lib/plan/task.hpp"
#include "lib/plan/update_placement.hpp"
#include "lib/plan/value_pool.hpp"

namespace lazy::detail {

/// How a task gets a node that it needs at one location.
struct placement {
    int node;
    request wanted;
    /// The slot that it is loaded from, if it is cut; else -1.
    int slot = -1;
    /// The values that it is computed from: one for each input, except that a gather has its source and then the
    /// indices that must be computed in any case, a reduction has one for each element that is written out, and a patch
    /// has the one side that it needs, or else a condition and both.
    small_vector<int, 3> operands = {};
    bool is_written_out = false;
};

struct task_graph {
    std::vector<task> tasks;
    std::vector<placement> placements;
    /// Each placement's value is still empty; see `emit_values`.
    value_pool pool;
    /// The graph's buffers come first, then the outputs.
    int slots = 0;
    std::optional<planned_update> update = {};
    /// Whether an array is stored because neighbouring elements of it are needed.
    bool has_stencil_cut = false;
};

/// Goes from the roots down. Each node gathers the locations at which its users need it, and `cut_rules` then says
/// whether it is computed at all of them or stored by a task of its own.
/// If the last node is an update, `placed` says what it stores.
task_graph cut_into_tasks(const std::vector<merged_node>& nodes, int buffers, offset_symbols& offsets,
                          const placed_update* placed, const cut_policy& policy);

}  // namespace lazy::detail
