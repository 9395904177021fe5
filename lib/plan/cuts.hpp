#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/core/cut_tuning.hpp"
#include "lib/plan/task.hpp"
#include "lib/plan/value_pool.hpp"

namespace lazy::detail {

/// How a task computes a reduction that it needs.
struct reduction_placement {
    enum { impossible, written_out, in_loops } how = impossible;
    /// For `in_loops`, the task's loops that it runs over; none if it brings its own.
    axis_set loops = 0;
};

/// One way to cut a graph.
struct cut_policy {
    /// Whether the cuts have to hold at every size.
    bool ignores_sizes = false;
    double cost_of_storing = cut_tuning.cost_of_storing;
};

/// Every decision on whether a node is computed where it is needed, or stored.
class cut_rules {
public:
    cut_rules(const std::vector<merged_node>& nodes, const std::vector<task>& tasks, const value_pool& pool,
              const cut_policy& policy)
        : nodes_(nodes), tasks_(tasks), pool_(pool), policy_(policy), repeated_above_(nodes.size()) {}

    /// Why the tasks that need a node should load it rather than compute it, if they should.
    std::optional<store_reason> reason_to_cut(const merged_node& needed, std::span<const request> requests) const;
    /// For a node that would be cut: the generation that can store it beside its own work, if the earliest one that
    /// needs it may as well compute it. Only the later ones then load it.
    std::optional<int> generation_to_join(const merged_node& needed, std::span<const request> requests) const;
    /// Notes that a node is computed for all these requests, which makes repeating its inputs that much worse.
    void note_computed(const merged_node& needed, std::span<const request> requests);
    /// `is_alone` says that the reduction is needed at no other location.
    reduction_placement place_reduction(const merged_node& reduction, const request& wanted, bool is_alone) const;
    /// Whether all the requests could be met by one computation in one kernel.
    bool coincide(std::span<const request> requests) const;

private:
    std::optional<store_reason> reason_not_to_compute(const merged_node& needed,
                                                      std::span<const request> requests) const;
    bool is_needed_apart(const merged_node& root, const request& wanted) const;
    /// Whether a padded array that windows slide over is better stored.
    bool slows_windows(const merged_node& padded, std::span<const request> requests) const;
    double times_computed(const merged_node& needed, std::span<const request> requests) const;
    bool repeats_work(const merged_node& needed, std::span<const request> requests) const;
    bool overflows(const merged_node& needed, std::span<const request> requests) const;
    bool coincide(const request& a, const request& b) const;
    double repeats(const merged_node& needed, const request& wanted) const;

    const std::vector<merged_node>& nodes_;
    const std::vector<task>& tasks_;
    const value_pool& pool_;
    const cut_policy& policy_;
    /// For each node, the cost of the work that is repeated between it and the stored arrays above.
    std::vector<double> repeated_above_;
};

/// Whether a node only says where in its input to look. Such a node is never stored for its users.
bool only_rearranges(const flat_node& each);
/// The extents that need a loop: all but the ones.
shape loop_extents(const shape& extents);
/// The extents longer than 1 that a reduction runs over, or just a 1 if there are none.
shape reduced_extents(const shape& input, axis_set axes);

}  // namespace lazy::detail
