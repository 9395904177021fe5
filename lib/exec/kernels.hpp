#pragma once

#include "codegen/generate.hpp"
#include "lib/runtime/program.hpp"

namespace lazy::detail {

/// Throws the `device_error` for a device without float64.
[[noreturn]] void refuse_float64(const hardware& device);
/// Throws the `device_error` for a user's function or kernel that would have to run on the host.
[[noreturn]] void refuse_users_code(std::string_view name);
/// Throws `device_error` if the device lacks something that the kernel needs.
kernel_source source_of(const hardware& device, const device_traits& traits, const kernel_spec& spec);
/// For a kernel from `generate_roll`.
kernel_source source_of_roll(generated_kernel roll, const device_traits& traits);

structural_key kernel_key(const hardware& device, const device_traits& traits, const kernel_spec& spec);
/// Null unless this process has the kernel already. It never waits.
program* kernel_in_memory(const structural_key& key);
/// The kernel for `spec` if it is in memory or in the disk cache, else null.
program* find_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec);
/// A user's kernel, from the disk cache or newly compiled.
std::unique_ptr<program> build_users_kernel(hardware& device, const kernel_source& source);
/// The kernel for `spec`, from memory, from the disk cache, or newly compiled. It lives until the process ends.
/// Threads that want one kernel at the same time build it once.
program& kernel_for(hardware& device, const device_traits& traits, const kernel_spec& spec);
/// The same for several, which compile side by side where the driver allows.
std::vector<program*> kernels_for(hardware& device, const device_traits& traits, std::span<const kernel_spec> specs);

/// The same two for a rolled kernel, whose key is the addresses of its bodies' kernels.
program* find_kernel(hardware& device, const structural_key& key, const kernel_source& source);
program& kernel_for(hardware& device, const structural_key& key, const kernel_source& source);

}  // namespace lazy::detail
