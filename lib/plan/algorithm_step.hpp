#pragma once

#include "lib/plan/draft.hpp"
#include "lib/plan/plan.hpp"

namespace lazy::detail {

/// The kernel for a `step` node, which brings its own launches.
plan_step schedule_algorithm(const draft& kernel, const flat_node& call, const device_traits& device);

}  // namespace lazy::detail
