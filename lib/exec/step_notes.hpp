#pragma once

#include <memory>
#include <vector>

#include "lib/exec/plan_cache.hpp"
#include "lib/runtime/profile_log.hpp"

// What a profile says of the steps of a plan. One plan serves every place that has the same graph, so it keeps notes
// for each. Guarded by `graph_mutex`.
namespace lazy::detail {

struct step_note {
    /// For the host's row.
    const char* name;
    /// Without a place if the step's nodes have no origins.
    work_note work;
};
using step_notes = std::shared_ptr<const std::vector<step_note>>;

/// The notes for running the plan on the graph of `nodes`, or without a graph, for a tape. It logs the run's mistakes.
step_notes note_run(const cached_plan& ready, const walk* nodes);

/// The note for computing `root` without a plan. It logs the mistakes too.
work_note note_short_run(const node& root);

}  // namespace lazy::detail
