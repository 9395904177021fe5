#pragma once

#include <vector>

#include "lib/plan/draft.hpp"
#include "lib/plan/plan.hpp"
#include "lib/plan/tasks.hpp"

namespace lazy::detail {

/// Tasks that run as one kernel.
struct kernel_group {
    draft code;
    std::vector<plan_output> outputs;
    const flat_node* algorithm = nullptr;
    /// The slots that no later kernel uses.
    std::vector<int> finished;
};

/// All the kernels of a plan, before they are fitted to a device.
struct kernel_sequence {
    std::vector<kernel_group> kernels;
    int slots;
    std::optional<planned_update> update;
    /// As in `task_graph`.
    bool has_stencil_cut = false;
};

/// Joins the tasks of one generation that have the same loops, and puts the kernels in running order.
kernel_sequence group_into_kernels(const task_graph& cut, offset_symbols& offsets, generality level);

}  // namespace lazy::detail
