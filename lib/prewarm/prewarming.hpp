#pragma once

#include <vector>

#include "codegen/kernel_spec.hpp"
#include "lib/graph/flat_graph.hpp"

namespace lazy::detail {

/// The kernels of a graph's own plan, and those of the general plans that serve it at other sizes. Some may repeat.
std::vector<kernel_spec> kernels_to_prewarm(const flat_graph& graph, const device_traits& device);

}  // namespace lazy::detail
