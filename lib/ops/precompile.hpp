#pragma once

#include <functional>
#include <vector>

#include <lazy_array/array.hpp>

#include "lib/core/device_traits.hpp"
#include "lib/graph/flat_graph.hpp"

namespace lazy::detail {

/// The evaluations that building some arrays from stand-ins, and then reading them, would take on a device.
std::vector<flat_graph> rehearse(const std::function<std::vector<any_array>()>& build, const device_traits& device);

}  // namespace lazy::detail
