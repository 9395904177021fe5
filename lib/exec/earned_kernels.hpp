#pragma once

#include <span>
#include <vector>

#include "lib/exec/kernels.hpp"

// The kernels whose work the host does meanwhile. Each is compiled in the background once that has taken long enough.
// Nobody here holds `graph_mutex`.
namespace lazy::detail {

struct kernel_search {
    /// One for each spec, or none unless all are in memory or have reached the disk cache.
    std::vector<program*> kernels;
    /// Whether one is missing that had never been looked for.
    bool misses_new_kernel = false;
};
kernel_search ready_kernels(hardware& device, const device_traits& traits, std::span<const kernel_spec> specs);

/// Notes the host's time for a kernel's work. If nothing else can compile it, this call may.
void earn_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec, double seconds);

}  // namespace lazy::detail
