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
};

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
