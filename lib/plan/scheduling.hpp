#pragma once

#include <vector>

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Arranges each kernel's loops, deals its work out, and binds its arguments. No earlier pass sees the device.
std::vector<plan_step> schedule(std::vector<kernel_group> kernels, const device_traits& device);

}  // namespace lazy::detail
