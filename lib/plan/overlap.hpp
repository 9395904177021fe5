#pragma once

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Whether one iteration of the kernel may load from `loaded` bytes that another iteration stores through `stored`.
bool may_race(const draft& kernel, const access& loaded, const access& stored);
/// Whether a write to one of the graph's buffers could change what this or a later kernel reads from it.
bool writes_race_reads(const std::vector<kernel_group>& kernels, int graph_buffers);

}  // namespace lazy::detail
