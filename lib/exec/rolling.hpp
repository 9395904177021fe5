#pragma once

#include <cstddef>
#include <span>

#include "lib/plan/plan.hpp"
#include "lib/runtime/program.hpp"

// Which launches a queue holds, and which loops get a rolled kernel. Launching one by one gives the same bits, so all
// of this may depend on timing and on what has been compiled.
namespace lazy::detail {

/// Queues or holds one launch of a step. It never waits. Others can see `shared` memory, so launches that use any are
/// queued at once.
void launch_step(queue& target, const plan_step& step, program& kernel, std::span<_cl_mem* const> buffers,
                 std::span<const std::byte> arguments, std::int64_t groups, bool uses_shared_memory);

/// Whether a loop has been found, or it is time to ask again for its rolled kernel.
bool has_rolls_to_fetch() noexcept;
/// Gives the queues their rolled kernels. It may compile, so call it without `graph_mutex`.
void fetch_rolls();

}  // namespace lazy::detail
