#pragma once

#include <string>

#include "lib/runtime/program.hpp"

// NVIDIA's OpenCL gives PTX as a kernel's binary, and translates it at each load unless its own cache is warm and
// writable. It also takes machine code, which the driver's assembler library hands out. So the cache holds both, and
// the PTX serves if the other is missing or rejected.
namespace lazy::detail {

/// Whether a kernel can have an entry of machine code.
bool takes_machine_code(const hardware& device, const kernel_source& source);
/// The build options in the key of that entry.
std::string machine_code_options(const hardware& device);
/// Adds that entry, if the cache has only the PTX. A failure is only logged.
void store_machine_code(const hardware& device, const kernel_source& source);

}  // namespace lazy::detail
