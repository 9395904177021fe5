#pragma once

#include <functional>

#include "lib/algorithms/executor.hpp"

// Turns the `primitive` and `leaf` nodes of a walk into stored ones, so that the planner never meets them.
namespace lazy::detail {

/// Stores the nodes that take no work: leaves of stored arrays, and results of primitives that have run. Gives whether
/// there were any, which spoils the walk. The caller holds `graph_mutex`.
bool store_finished_results(const walk& nodes);

/// The work for a walk's `first_deferred` node, or for a primitive that a fusion with that one needs first.
class primitive_run {
public:
    /// The caller holds `graph_mutex`, and there are no finished results.
    explicit primitive_run(const walk& nodes);

    node_list inputs() const { return job_.inputs(); }

    /// Makes the node stored, or those whose work is fused into its job. `lower` gets the job
    /// once any old versions can be overwritten. Call it without `graph_mutex`.
    void run(executor& place, const std::function<node_list(const primitive_job&)>& lower);

private:
    bool is_done() const;
    void claim_old_versions(executor& place);
    bool may_overwrite(std::size_t position) const;
    void finish(const node_list& results);

    /// For each result of the job, the nodes that become stored in it.
    std::vector<node_list> targets_;
    std::shared_ptr<primitive_call> call_;
    /// Whether the job does more than the call, which then stays without results.
    bool is_fused_ = false;
    const origin* written_at_ = nullptr;
    primitive_job job_;
};

}  // namespace lazy::detail
