#pragma once

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Cuts a graph and groups its tasks into kernels. Where stencils leave a choice between storing and computing again,
/// it does so in two ways, and takes the one with the lower price in bytes, operations and launches.
kernel_sequence fuse(const std::vector<merged_node>& nodes, int buffers, offset_symbols& offsets,
                     const placed_update* placed, generality level);

}  // namespace lazy::detail
