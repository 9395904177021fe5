#pragma once

#include <set>
#include <vector>

#include "lib/plan/location.hpp"
#include "lib/plan/merged_graph.hpp"

namespace lazy::detail {

/// How much of a kernel some work takes.
struct footprint {
    /// In additions.
    int cost = 0;
    int argument_bytes = 0;
    int buffers = 0;
};

/// An offset, a stride or a limit, in a kernel with 32-bit indices.
inline constexpr int index_bytes = 4;
/// Loops merge, so that few buffers have more strides than this.
inline constexpr int usual_strides = 3;

/// A record of what a task has taken on. It only grows.
class task_budget {
public:
    /// The task needs node `id`, which is yet to be placed.
    void add_need(int id, const merged_node& needed);
    /// It computes a node at one location.
    void add_work(const flat_node& computed);
    void add_load(int slot, const location& at);
    void add_store();

    /// The slots that it reads.
    const std::set<int>& sources() const { return sources_; }
    footprint taken() const { return {cost_, argument_bytes_, static_cast<int>(sources_.size())}; }
    /// What it takes when node `id` is the next to be placed. Nodes are placed from the last to the first, and each one
    /// that the task still waits for may turn out to be another buffer.
    footprint taken_before(int id) const;

private:
    int cost_ = 0;
    int argument_bytes_ = 0;
    std::set<int> sources_;
    std::set<int> constants_;
    /// The needed nodes that could be stored instead of computed.
    std::set<int> storable_;
};

}  // namespace lazy::detail
