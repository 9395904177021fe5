#pragma once

#include <string>

#include "codegen/kernel_spec.hpp"

namespace lazy::detail {

/// Vectors that a CPU work-item adds up one after another before it starts a new block.
inline constexpr int block_vectors = 32;
/// The most vectors of results that a CPU work-item of a `columns` kernel holds at once.
inline constexpr int panel_vectors = 256;

/// The most rows of a tile that a CPU work-item copies aside to read it across, for these bytes in each place of it.
/// Runs of 8 KiB read nearly as fast as one stream, and take little more than 1 MiB of the stack; of 512 bytes, 150
/// KiB.
constexpr int staged_rows(std::size_t bytes, const device_traits& device) {
    return static_cast<int>((device.has_large_stack ? 8192 : 512) / (bytes < 4 ? 4 : bytes) / 8 * 8);
}
/// The columns of such a tile, and the distance between its rows once transposed, which leaves room at both ends.
inline constexpr int staged_columns = 128;
inline constexpr int strip_pitch = staged_columns + 48;

/// The name of the kernel function.
std::string kernel_name(const kernel_spec& spec);
bool uses_float64(const kernel_spec& spec);
/// The pragmas, types and macros that every program starts with.
std::string program_header(const kernel_spec& spec, const device_traits& device);
/// The whole OpenCL C program.
std::string generate_source(const kernel_spec& spec, const device_traits& device);

}  // namespace lazy::detail
