#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "lib/core/device_traits.hpp"
#include "lib/core/transform_spec.hpp"
#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// While one lives, this thread's evaluations of stand-ins are noted instead of run, and give stand-ins.
/// Arrays that do not depend on a stand-in are left as they are, or evaluated as usual.
class rehearsal {
public:
    explicit rehearsal(const device_traits& device);
    rehearsal(const rehearsal&) = delete;
    rehearsal& operator=(const rehearsal&) = delete;
    ~rehearsal();

    static bool is_running() noexcept;
    /// The rehearsal that these nodes belong to, or null if they are to be evaluated.
    static rehearsal* of(const walk& nodes) noexcept;
    /// Fills in what is read from a stand-in: 2 for an integer, which is often a count, and 0 for anything else.
    static void make_up(dtype type, std::span<std::byte> bytes);

    /// Calls `work` with copies of the inputs' graphs, and rehearses all that it evaluates, stand-in or not.
    void on_copies(const node_list& inputs, const std::function<void(const node_list&)>& work);
    /// Notes an evaluation in place of running it. The caller holds `graph_mutex`.
    void take(const walk& nodes, std::span<node* const> roots);
    void take(const transform_spec& transform) { transforms_.push_back(transform); }

    const device_traits& device() const { return device_; }
    const std::vector<flat_graph>& graphs() const { return graphs_; }
    const std::vector<transform_spec>& transforms() const { return transforms_; }

    /// While it lives there is no rehearsal, if a deferred node is one of the program's own, such as one that an
    /// operator has captured: its result must be real. It is made under `graph_mutex`, and spoils any walk.
    class pause {
    public:
        explicit pause(node& deferred);
        pause(const pause&) = delete;
        pause& operator=(const pause&) = delete;
        ~pause();

    private:
        rehearsal* paused_;
    };

private:
    node_list copies_of(const node_list& originals);

    device_traits device_;
    std::vector<flat_graph> graphs_;
    std::vector<transform_spec> transforms_;
    std::set<std::shared_ptr<primitive_call>> copied_works_;
    rehearsal* outer_;
    bool takes_all_ = false;
};

/// A stored node that has no memory.
node_ref make_stand_in(dtype type, const shape& extents);

/// Whether the graph is one step of an algorithm.
bool has_algorithm(const flat_graph& graph);

}  // namespace lazy::detail
