#pragma once

#include <string>

#include "codegen/kernel_spec.hpp"

namespace lazy::detail {

/// The rows of a staged tile that are transposed at once, as prelude/staging.cl is written.
inline constexpr int strip_rows = 8;
/// The most rows of a tile that a CPU work-item copies aside to read it across, for these bytes in each place of it.
int staged_rows(std::size_t bytes, const device_traits& device);

bool uses_float64(const kernel_spec& spec);

/// What the template calls its kernel.
std::string skeleton_name(const kernel_spec& spec);

struct generated_kernel {
    /// Of the kernel function: its skeleton, its main operations and a hash of its code, as in "map_exp_add_3fa9c1".
    std::string name;
    /// The whole OpenCL C program.
    std::string source;
};

generated_kernel generate_kernel(const kernel_spec& spec, const device_traits& device);

}  // namespace lazy::detail
