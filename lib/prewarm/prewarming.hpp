#pragma once

#include <string>
#include <vector>

#include "codegen/kernel_spec.hpp"
#include "lib/graph/flat_graph.hpp"

namespace lazy::detail {

struct prewarmed_kernel {
    kernel_spec spec;
    /// What it serves, as in `any add of float32`.
    std::string purpose;
};

/// The kernels of a graph's own plan, and their general twins, which serve it at other sizes and values and as part of
/// other graphs. Some may repeat. Call it without `graph_mutex`.
std::vector<prewarmed_kernel> kernels_to_prewarm(const flat_graph& graph, const device_traits& device);
/// Only the kernels of its single operations.
std::vector<prewarmed_kernel> operations_to_prewarm(const flat_graph& graph, const device_traits& device);

}  // namespace lazy::detail
