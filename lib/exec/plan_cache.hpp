#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "lib/graph/walk.hpp"
#include "lib/plan/plan.hpp"
#include "lib/runtime/program.hpp"

namespace lazy::detail {

struct cached_plan {
    plan planned;
    device_traits traits;
    /// One for each step, or none until all are built.
    std::vector<program*> kernels;
    /// Until the kernels are built.
    flat_graph graph = {};
};

/// Finds or compiles a plan's kernels. If some are not in the cache and all those of a more general plan are, as after
/// prewarming at another size, gives that plan instead.
cached_plan with_kernels(const cached_plan& wanted, hardware& device);

/// Plans by the structure and shapes of their graphs. Guarded by `graph_mutex`.
class plan_cache {
public:
    /// The plan for the graph that `nodes` has walked, made now if need be.
    const std::shared_ptr<cached_plan>& find(const walk& nodes, const hardware& device);

private:
    structural_key key_;
    std::unordered_map<structural_key, std::shared_ptr<cached_plan>, structural_key::hash> plans_;
    std::size_t words_ = 0;
};

}  // namespace lazy::detail
