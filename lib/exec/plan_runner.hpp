#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lib/exec/plan_cache.hpp"

namespace lazy::detail {

/// Binds a plan to the graph that it was looked up for, and queues its kernels. After each kernel its outputs are
/// stored nodes, so that a failure leaves a graph that can be evaluated again. Guarded by `graph_mutex`.
class plan_runner {
public:
    void run(const cached_plan& ready, const walk& nodes, queue& target);

private:
    void gather_inputs(const plan& planned, const walk& nodes);
    void run_step(const plan_step& step, program& kernel, queue& target);
    std::shared_ptr<storage> memory_for(const plan_output& output, queue& target);

    // These are members so that a warm evaluation allocates none of them.
    std::vector<std::shared_ptr<storage>> slots_;
    /// By position in the walk: a constant's bits, and a reference to each node that is yet to be stored.
    std::vector<std::uint64_t> bits_;
    std::vector<node_ref> outputs_;
    std::vector<_cl_mem*> buffers_;
    std::vector<std::byte> arguments_;
};

}  // namespace lazy::detail
