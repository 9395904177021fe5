#pragma once

#include "lib/plan/plan.hpp"

// A loop over growing or shrinking slices never meets the same extents twice. Its plans are *stretched*: they keep
// their cuts and kernels, and only the work is dealt out again.
namespace lazy::detail {

/// Fixes the extents that a graph's nodes make part of addresses or tests. Call it once its update has been placed.
void fix_built_in_extents(symbolic_graph& graph);

/// Lets a step stretch, or else fixes its extents. `planned` are those that its `kernel` had before it was arranged.
void prepare_to_stretch(plan_step& step, const shape& planned, draft kernel, const loop_layout& layout, bool in_place);

/// Brings the steps to the extents that the plan's symbols have now. Nothing changes if that would take another kernel.
bool try_to_stretch_steps(plan& planned, const device_traits& device);

/// The step's `traffic` at its current extents.
std::vector<access_traffic> current_traffic(const plan_step& step);

}  // namespace lazy::detail
