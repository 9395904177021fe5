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

    /// The same for a second try at a graph with stencils, which the prices below compare with the first.
    double generous_cost_of_storing = 72;

    // The price of a whole plan, in additions of floats.

    /// Reading or writing a byte: between what the last cache of a CPU takes and what the memory of a GPU does.
    double byte_price = 2.5;
    double launch_price = 1 << 18;
    /// An element of an edge has no vector to share its instructions.
    double edge_price = 4;
    /// The prices are rough, so another try has to win by this factor.
    double least_gain = 1.08;

    // Patches.

    /// Writes to smaller arrays share a few kernels, which counts for more than the passes that fusing would save.
    std::int64_t least_fused_elements = 1024;
    /// On fewer elements, one kernel for several rounds of a loop is quicker than a launch for each.
    std::int64_t least_stepped_elements = 32;
    /// The margin of a stencil of the eighth order.
    std::int64_t widest_written_margin = 4;
    /// Fused stencils add their margins. Wider edges than this are too many elements to compute one by one.
    std::int64_t widest_edge = 16;
    std::int64_t least_rounds_per_edge_round = 16;
    /// An edge reads each piece of a padded array for each element of a window. Larger windows do better on a copy.
    std::int64_t largest_window_over_edges = 16;
    /// The neighbours of a point in three dimensions, and itself.
    std::int64_t most_slabs = 27;
    std::int64_t least_slab_elements = 512;
    /// A choice that is not settled for a whole task reads every piece for every element.
    int most_selected_pieces = 8;
    /// A task with code for each slab, and a kernel of tasks that share their sources, take this many times their
    /// limits.
    int shared_slack = 4;

    // Reductions.

    /// Those over at most this many elements are written out rather than looped over,
    std::int64_t unrolled_reduction = 4;
    /// and those over this many too, when they are inside another reduction,
    std::int64_t unrolled_inner_reduction = 16;
    /// and windows of this many, which then run as stencils do,
    std::int64_t unrolled_window = 32;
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
