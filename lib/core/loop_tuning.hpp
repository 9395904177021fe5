#pragma once

#include <cstdint>

// The limits on rearranging a kernel's loops that hold for every class of device. Most bound the size of a kernel, or
// the number of kernels that a program needs. A cost counts additions, as in the op table.
namespace lazy::detail {

struct loop_tuning_table {
    /// Only kernels with this many rows are specialised on short ones, so that small arrays share kernels.
    std::int64_t many_rows = 16384;
    /// Copies and fills of lines up to this long cost little beside their launch, so they all share one kernel.
    std::int64_t longest_short_copy = 16384;
    /// The parts of a point, a pixel or a complex number. Axes this short are written out, and strides this short are
    /// read with shuffles. The prelude's woven loads and stores handle no more.
    std::int64_t short_axis = 4;
    /// Only beside a loop this long is writing a short one out worth a kernel of its own.
    std::int64_t long_axis = 64;
    /// A written-out kernel stays within these, or it would take long to compile and run out of registers.
    std::int64_t most_written_out_cost = 400;
    std::int64_t most_written_out_accesses = 48;
    std::int64_t most_written_out_reductions = 16;
    /// A quotient becomes a loop only where the saved divisions are worth a kernel of its own,
    std::int64_t least_elements_to_split = 1 << 16;
    /// and each loop costs a division for each row.
    std::int64_t most_split_loops = 8;
    /// Values that a work-item keeps between passes over a row; each takes a row's worth of registers or stack.
    std::int64_t most_kept_values = 4;

    // What work costs that the op table does not list.

    /// A user's loop or OpenCL C, which may be anything, counts as a math function.
    int user_code_cost = 32;
    /// A quotient, the check of an index, and a step of a reduction are a few instructions each.
    int short_sequence_cost = 3;

    // The choice of the loop for the lanes, in units of a contiguous access.

    /// Additions that take as long as an access.
    double additions_per_access = 8;
    /// A store also has to own its cache line.
    double store_price = 1.25;
};

inline constexpr loop_tuning_table loop_tuning;

}  // namespace lazy::detail
