#pragma once

#include "codegen/kernel_spec.hpp"
#include "lib/runtime/program.hpp"

namespace lazy::detail {

/// The kernel for `spec`, from memory, from the disk cache, or newly compiled. It lives until the process ends.
/// Threads that want one kernel at the same time build it once.
program& kernel_for(hardware& device, const device_traits& traits, const kernel_spec& spec);

}  // namespace lazy::detail
