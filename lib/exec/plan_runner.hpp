#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lib/exec/index_checks.hpp"
#include "lib/exec/plan_cache.hpp"

namespace lazy::detail {

/// Binds a plan to the graph that it was looked up for, and queues its kernels or runs them on the host. After each its
/// outputs are stored nodes, so that a failure leaves a graph that can be evaluated again. Guarded by `graph_mutex`.
class plan_runner {
public:
    /// It never waits. Gives the index checks of the results if the caller should now wait for them, and else null.
    /// To run it `on_host`, the plan has its programs, and the device is done with the graph's memory.
    index_checks::pointer run(const cached_plan& ready, const walk& nodes, queue& target, bool on_host);

private:
    void gather_inputs(const plan& planned, const walk& nodes);
    void run_step(const cached_plan& ready, std::size_t position, queue& target);
    void launch(const plan_step& step, program& kernel, queue& target);
    void run_on_host(const plan_step& step, const host::step_program& code);
    void bind_constants(const plan_step& step, const plan_launch& launch);
    void run_update(const cached_plan& ready, node& update, queue& target);
    void run_steps(const cached_plan& ready, queue& target);
    std::shared_ptr<storage> memory_for(const plan_output& output, queue& target);

    // These are members so that a warm evaluation allocates none of them.
    std::vector<std::shared_ptr<storage>> slots_;
    /// By position in the walk: a constant's bits, and a reference to each node that is yet to be stored.
    std::vector<std::uint64_t> bits_;
    std::vector<node_ref> outputs_;
    std::vector<_cl_mem*> buffers_;
    std::vector<std::byte> arguments_;
    /// Where the kernels report bad indices, and the verdict in it. Those of an update share one, for its gate.
    std::shared_ptr<storage> report_;
    index_checks::pointer reported_;
    bool shares_report_ = false;
    index_checks::pointer crowded_;

    bool on_host_ = false;
    bool stays_from_host_ = false;
    host::machine machine_;
    std::vector<std::byte*> addresses_;
    index_checks::fault host_report_{};
};

}  // namespace lazy::detail
