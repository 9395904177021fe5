#pragma once

#include <cstdint>

// When work runs on the host rather than as kernels. Work counts additions of floats, as the op table's costs do; the
// host does about ten in a nanosecond.
namespace lazy::detail {

struct host_tuning_table {
    /// Up to here the host has finished before a launch and a wait would have.
    double small_work = 0x1p20;
    /// A statement whose extents keep changing needs a new plan each time, which the host is ahead of up to here.
    double unplanned_work = 0x1p22;
    /// Past here, the host would take longer than a compile.
    double most_work = 0x1p33;
    /// Arrays up to this size start on the host beside any device, and writes to them need no plan.
    std::int64_t small_bytes = 256 << 10;
    /// Copying an array of up to this size costs less than moving its readers out of the way of a write.
    std::int64_t copied_bytes = 32 << 10;
    /// After large work, so many small statements on its arrays queue behind it, where they can share its kernels. The
    /// edges of a grid take fewer; a longer run is a loop of its own.
    int queued_small_statements = 32;
    /// The memory that statements without a plan keep for their temporaries.
    std::int64_t kept_scratch_bytes = 4 << 20;
    /// What a primitive counts as for each element. Sorts and transforms take several launches, so they count as less
    /// than they are.
    double primitive_cost = 16;
    double sort_cost = 96;
    double transform_cost = 96;
    /// For each term of a matrix product.
    double product_cost = 0.25;

    /// A kernel is compiled in the background once the host has spent this long on its work,
    double seconds_to_earn_kernel = 0.001;
    /// or, if nothing can compile it there, in the foreground once that is as long as a compile takes.
    double seconds_to_wait_for_kernel = 0.5;
    /// What the host loses by waiting for the device to go idle.
    double seconds_of_wait = 30e-6;
};

inline constexpr host_tuning_table host_tuning;

}  // namespace lazy::detail
