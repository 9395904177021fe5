#pragma once

#include <cstddef>
#include <cstdint>

// The numbers behind the choice between computing an array where it is needed and storing it. They hold for every
// device, so that the cuts do too. A cost counts additions, as in the op table.
namespace lazy::detail {

struct cut_tuning_table {
    // What one task may take on. Tasks tend to share work, so a kernel of several may cost more.

    int most_task_cost = 400;
    int most_kernel_cost = 800;
    /// OpenCL promises 1024 bytes of arguments, and the schedule needs some of its own.
    int most_argument_bytes = 800;
    int most_buffers = 56;
    int most_reductions = 16;
    /// Rather than store an array that is far larger than its sources, a task takes this many times its limits.
    int oversize_slack = 4;
    /// A node this cheap takes no more room than the load that would replace it.
    int load_sized_cost = 3;

    // The cost of the nodes that are not in the op table.

    int loop_cost = 24;
    int foreign_cost = 6;
    int gather_cost = 3;

    // Repeated work.

    /// Storing an element and loading it again.
    double cost_of_storing = 12;
    /// Work that is done fewer times than this counts as done once, as a stencil's margin is.
    double least_repeats = 1.5;
    /// The same for an array that is far larger than its sources.
    double least_oversize_repeats = 4.5;
    /// A broadcast counts as at most this many repeats, since compilers often hoist it.
    double most_broadcast_repeats = 3;
    /// Work that more than this many kernels in a row would each do is stored, unless it is this cheap.
    std::size_t most_generations = 2;
    int trivial_cost = 2;

    // Reductions.

    /// Those over at most this many elements are written out rather than looped over,
    std::int64_t unrolled_reduction = 4;
    /// and those over this many too, when they are inside another reduction,
    std::int64_t unrolled_inner_reduction = 16;
    /// unless each result would be computed more often than this.
    double most_unrolled_repeats = 16;
    /// A kernel can pass several times over a row this short along any axis,
    std::int64_t short_row = 64;
    /// over one this long along the last axes,
    std::int64_t long_row = 32768;
    /// and over one this long if there are enough rows to fill a device.
    std::int64_t longest_row = 1 << 20;
    std::int64_t enough_rows = 128;
};

inline constexpr cut_tuning_table cut_tuning;

}  // namespace lazy::detail
