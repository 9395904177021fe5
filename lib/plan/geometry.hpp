#pragma once

#include <cstdint>
#include <vector>

#include "codegen/schedule_arguments.hpp"
#include "lib/plan/loops.hpp"

namespace lazy::detail {

/// One launch: its work-groups, and the numbers that the kernel's template reads by name.
struct launch_shape {
    std::int64_t groups = 1;
    named_numbers numbers;
};

/// How a kernel's work is dealt out.
struct geometry {
    /// Two for a split reduction, both with the same names.
    std::vector<launch_shape> launches;
    /// Whether the kernel has the code for splitting, used or not, so that one kernel serves every size.
    bool can_split = false;
    std::int64_t partial_bytes = 0;
    /// As in `kernel_spec`.
    int kept_vectors = 0;
    int group_size = 0;
};

/// What both schedules need to know of a kernel's size.
struct work_shape {
    work_shape(const draft& kernel, const loop_layout& layout);

    /// The extent of the lane loop.
    std::int64_t columns;
    /// The product of the other kept loops, and that of the other reduced ones.
    std::int64_t kept;
    std::int64_t reduced;
    /// Whether some element needs a reduction's result, so that a row cannot be split.
    bool has_several_passes = false;
    /// The most bytes that one lane of the reductions' state can take.
    std::int64_t state_bytes = 0;
    /// The largest stride, in bytes, along the lane loop and along the last loop.
    std::int64_t lane_stride = 0;
    std::int64_t last_stride = 0;
};

/// `in_place` says that the kernel overwrites an input.
geometry cpu_geometry(const draft& kernel, const loop_layout& layout, const device_traits& device, bool in_place);
geometry gpu_geometry(const draft& kernel, const loop_layout& layout, const device_traits& device);
inline geometry deal_out(const draft& kernel, const loop_layout& layout, const device_traits& device, bool in_place) {
    return device.gpu_schedule ? gpu_geometry(kernel, layout, device) : cpu_geometry(kernel, layout, device, in_place);
}

}  // namespace lazy::detail
