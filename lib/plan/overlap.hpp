#pragma once

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Whether one iteration of the kernel may load from `loaded` bytes that another iteration stores through `stored`.
bool may_race(const draft& kernel, const access& loaded, const access& stored);
/// Whether only the last kernel stores to `buffer`, and changes nothing there that it reads. With two, a failure
/// between them would leave half a write.
bool can_store_directly(const std::vector<kernel_group>& kernels, int buffer);

}  // namespace lazy::detail
