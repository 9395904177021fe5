#pragma once

#include <functional>

#include "lib/host/machine.hpp"

// The host's twins of codegen/schedules and codegen/skeletons under the CPU schedule. Each builds the routines of a
// kernel, and gives what runs one launch with them. A twin adds floats in its kernel's order, so the bits are the same.
namespace lazy::detail::host {

using launcher = std::function<void(machine& runner, std::int64_t groups)>;

/// These do the work of all of a kernel's launches at its first.
launcher map_launcher(routine_builder& builder, const plan_step& step);
/// For a step whose spec is the edges of another.
launcher edge_launcher(routine_builder& builder, const plan_step& step);
launcher reduction_launcher(routine_builder& builder, const plan_step& step);

launcher scan_launcher(routine_builder& builder);
launcher column_scan_launcher(routine_builder& builder);
launcher segment_fold_launcher(routine_builder& builder);
launcher compact_launcher(routine_builder& builder);
launcher count_launcher(routine_builder& builder);
launcher scatter_launcher(routine_builder& builder);
launcher row_scatter_launcher(routine_builder& builder);
/// The twin of no kernel; see `positions_in_order` in lib/algorithms/host_sorts.cpp.
launcher order_launcher(routine_builder& builder);

}  // namespace lazy::detail::host
