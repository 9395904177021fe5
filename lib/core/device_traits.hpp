#pragma once

#include <cstdint>

namespace lazy::detail {

/// Outputs this large would not stay in a CPU's cache anyway, so their stores pass it by.
inline constexpr std::int64_t streamed_bytes = 16 << 20;

/// All that planning and code generation know about a device.
struct device_traits {
    /// Whether kernels take the work-group shape rather than the chunk-loop shape.
    bool gpu_schedule = false;
    /// Whether the hardware is a CPU, whatever the schedule. It picks the math functions.
    bool is_cpu = true;
    /// Whether inline PTX is available.
    bool is_nvidia = false;
    bool has_float64 = true;
    int compute_units = 1;
    /// Work-items in a group under the GPU schedule; a power of two.
    int group_size = 256;
    int argument_bytes = 1024;

    friend bool operator==(const device_traits&, const device_traits&) = default;
};

}  // namespace lazy::detail
