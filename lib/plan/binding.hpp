#pragma once

#include "lib/plan/geometry.hpp"
#include "lib/plan/plan.hpp"

namespace lazy::detail {

/// Separates a draft into its structure, which is the kernel, and its numbers, which are the arguments.
plan_step bind_arguments(const draft& kernel, const loop_layout& layout, const geometry& dealt,
                         const device_traits& device, const edge_draft* edges = nullptr);
/// Gives a step without edges another geometry for the same kernel, and the arguments for its current extents.
void bind_geometry(plan_step& step, const geometry& dealt);

}  // namespace lazy::detail
