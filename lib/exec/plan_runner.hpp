#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lib/exec/index_checks.hpp"
#include "lib/exec/plan_cache.hpp"
#include "lib/exec/step_notes.hpp"

namespace lazy::detail {

using memory_list = small_vector<std::shared_ptr<storage>, 12>;

/// What running an update's plan needs to know of its node.
struct planned_write {
    /// The slot of the old version, or -1 if the plan computes that.
    int old_slot = -1;
    bool passes_faults = false;
};
/// For a walk that ends in an update.
planned_write write_of(const walk& nodes);

/// A plan with all that it takes from a graph, so that it can run without one.
struct wired_plan {
    struct slot {
        /// In a list of buffers.
        int buffer = -1;
        /// For an output: whether it is another array from here on, rather than its donor's next version.
        bool is_new = false;
    };

    cached_plan ready;
    /// The first few are the `inputs`.
    std::vector<slot> slots;
    std::size_t inputs = 0;
    /// By position in the walk.
    std::vector<std::uint64_t> bits;
    planned_write write;
    bool on_host = false;
    bool stays_from_host = false;
};

/// Binds a plan to the graph that it was looked up for, and queues its kernels or runs them on the host. After each its
/// outputs are stored nodes, so that a failure leaves a graph that can be evaluated again. Guarded by `graph_mutex`.
class plan_runner {
public:
    /// It never waits. Gives the index checks of the results if the caller should now wait for them, and else null.
    /// To run it `on_host`, the plan has its programs, and the device is done with the graph's memory.
    index_checks::pointer run(const cached_plan& ready, const walk& nodes, queue& target, bool on_host);
    /// The same for a plan whose outputs have their memory already.
    index_checks::pointer run(const wired_plan& wired, const memory_list& memory, queue& target);

private:
    /// Calls `work`, and then lets go of what it has used.
    template <class Work>
    index_checks::pointer tidily(const Work& work);
    void gather_inputs(const plan& planned, const walk& nodes);
    void run_step(const cached_plan& ready, std::size_t position, queue& target);
    void launch(const plan_step& step, program& kernel, queue& target);
    void run_on_host(const plan_step& step, const host::step_program& code);
    void bind_constants(const plan_step& step, const plan_launch& launch);
    void run_steps(const cached_plan& ready, const planned_write& write, queue& target);
    std::shared_ptr<storage> memory_for(const plan_output& output, queue& target);

    // These are members so that a warm evaluation allocates none of them.
    std::vector<std::shared_ptr<storage>> slots_;
    /// By position in the walk: a constant's bits, and a reference to each node that is yet to be stored.
    std::vector<std::uint64_t> gathered_bits_;
    std::vector<node_ref> outputs_;
    const std::uint64_t* bits_ = nullptr;
    /// Null while it runs a graph's plan.
    const wired_plan* wired_ = nullptr;
    const memory_list* wired_memory_ = nullptr;
    std::vector<_cl_mem*> buffers_;
    std::vector<std::byte> arguments_;
    /// Where the kernels report bad indices, and the verdict in it. Those of an update share one, for its gate.
    std::shared_ptr<storage> report_;
    index_checks::pointer reported_;
    bool shares_report_ = false;
    index_checks::pointer crowded_;
    /// Null without a profile.
    step_notes notes_;

    bool on_host_ = false;
    bool stays_from_host_ = false;
    host::machine machine_;
    std::vector<std::byte*> addresses_;
    index_checks::fault host_report_{};
};

}  // namespace lazy::detail
