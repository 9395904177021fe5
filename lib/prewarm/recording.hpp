#pragma once

#include <cstdint>

#include "lib/core/transform_spec.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/plan/plan.hpp"
#include "lib/runtime/program.hpp"

// Adds to the manifest of `LAZY_ARRAY_RECORD`, if there is one. A file that cannot be written costs one warning.
namespace lazy::detail {

/// 0 while nothing is recorded, and another number for each manifest.
std::uint32_t recording_number() noexcept;

void record(const flat_graph& graph, const plan& planned, const device_traits& device);
void record(const kernel_source& users_kernel);
void record(const transform_spec& transform);
/// A primitive picks its kernels by the device, so it is rehearsed for each class of device, on copies of its inputs.
/// Call it without `graph_mutex`.
void record(const primitive_job& job);

}  // namespace lazy::detail
