#pragma once

#include <string>

#include "codegen/kernel_spec.hpp"

namespace lazy::detail {

/// Vectors that a CPU work-item adds up one after another before it starts a new block.
inline constexpr int block_vectors = 32;
/// The most vectors of results that a CPU work-item of a `columns` kernel holds at once.
inline constexpr int panel_vectors = 128;

/// The rows and the columns of a tile that a CPU work-item copies aside, to read it across.
inline constexpr int staged_tile = 128;

/// The name of the kernel function.
std::string kernel_name(const kernel_spec& spec);
bool uses_float64(const kernel_spec& spec);
/// The pragmas, types and macros that every program starts with.
std::string program_header(const kernel_spec& spec, const device_traits& device);
/// The whole OpenCL C program.
std::string generate_source(const kernel_spec& spec, const device_traits& device);

}  // namespace lazy::detail
