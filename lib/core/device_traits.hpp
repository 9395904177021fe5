#pragma once

#include <cstddef>

namespace lazy::detail {

/// A stack of this size holds the largest arrays that a work-item keeps under the CPU schedule.
inline constexpr std::size_t large_stack_bytes = 2 << 20;
/// The GPU schedule needs groups of at least this many work-items.
inline constexpr int least_group_size = 32;

/// All that planning and code generation know about a device. What they assume of its class is in the tuning tables.
struct device_traits {
    /// Whether kernels take the work-group shape rather than the chunk-loop shape.
    bool gpu_schedule = false;
    /// Whether the hardware is a CPU, whatever the schedule. It picks the math functions.
    bool is_cpu = true;
    /// Whether inline PTX is available.
    bool is_nvidia = false;
    /// Whether it has the tensor cores and the large local memory of NVIDIA's compute capability 9.
    bool has_tensor_cores = false;
    bool has_float64 = true;
    /// Whether a work-item has `large_stack_bytes` to itself. OpenCL promises no amount.
    bool has_large_stack = true;
    /// On a CPU it only deals work out: no kernel and no order of a sum may depend on it.
    int compute_units = 1;
    /// Work-items in a group under the GPU schedule; a power of two.
    int group_size = 256;
    int argument_bytes = 1024;

    /// These traits, for a device or a kernel that allows no wider groups. The CPU schedule needs only groups of one.
    constexpr device_traits with_groups_up_to(int widest) const {
        device_traits narrowed = *this;
        while (narrowed.group_size > widest && narrowed.group_size > 1) narrowed.group_size /= 2;
        narrowed.gpu_schedule = gpu_schedule && narrowed.group_size >= least_group_size;
        return narrowed;
    }

    friend bool operator==(const device_traits&, const device_traits&) = default;
};

}  // namespace lazy::detail
