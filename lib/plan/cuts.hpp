#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/plan/task.hpp"
#include "lib/plan/value_pool.hpp"

namespace lazy::detail {

/// How a task computes a reduction that it needs.
struct reduction_placement {
    enum { impossible, written_out, in_loops } how = impossible;
    /// For `in_loops`, the task's loops that it runs over; none if it brings its own.
    axis_set loops = 0;
};

/// Every decision on whether a node is computed where it is needed, or stored.
class cut_rules {
public:
    cut_rules(const std::vector<merged_node>& nodes, const std::vector<task>& tasks, const value_pool& pool,
              bool ignores_sizes)
        : nodes_(nodes), tasks_(tasks), pool_(pool), ignores_sizes_(ignores_sizes) {}

    /// Why the tasks that need a node should load it rather than compute it, if they should.
    std::optional<store_reason> reason_to_cut(const merged_node& needed, std::span<const request> requests) const;
    /// `is_alone` says that the reduction is needed at no other location.
    reduction_placement place_reduction(const merged_node& reduction, const request& wanted, bool is_alone) const;
    /// Whether all the requests could be met by one computation in one kernel.
    bool coincide(std::span<const request> requests) const;

private:
    bool repeats_work(const merged_node& needed, std::span<const request> requests) const;
    bool overflows(const merged_node& needed, std::span<const request> requests) const;
    bool coincide(const request& a, const request& b) const;
    double repeats(const merged_node& needed, const request& wanted) const;

    const std::vector<merged_node>& nodes_;
    const std::vector<task>& tasks_;
    const value_pool& pool_;
    bool ignores_sizes_;
};

/// Whether a node only says where in its input to look. Such a node is never stored for its users.
bool only_rearranges(const flat_node& each);
/// The extents that need a loop: all but the ones.
shape loop_extents(const shape& extents);
/// The extents longer than 1 that a reduction runs over, or just a 1 if there are none.
shape reduced_extents(const shape& input, axis_set axes);

}  // namespace lazy::detail
