#pragma once

#include <functional>
#include <vector>

#include <lazy_array/array.hpp>

#include "lib/prewarm/prewarming.hpp"

namespace lazy::detail {

/// The kernels that building some arrays from stand-ins, and then reading them, would take on a device.
prewarm_work rehearse(const std::function<std::vector<any_array>()>& build, const device_traits& device);

}  // namespace lazy::detail
