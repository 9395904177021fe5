#pragma once

#include <cstdint>

// The sizes by which `solve`, `inv`, `det` and `cholesky` choose their way.
namespace lazy::detail {

struct solver_tuning_table {
    // Stacks of small matrices.

    /// On a CPU a matrix takes one of this many lanes. Larger ones leave the first cache, and fewer are not worth a
    /// launch.
    std::int64_t lanes = 8;
    std::int64_t largest_in_lanes = 24;
    std::int64_t least_in_lanes = 256;
    /// On a GPU a group has room for this many doubles on any device, which hold a matrix of up to this size beside
    /// enough right-hand sides.
    std::int64_t local_cells = 4000;
    std::int64_t largest_in_team = 48;
    /// A team takes at least this many right-hand sides, so that it uses the cache lines that it touches.
    std::int64_t least_chunk = 8;

    // Larger matrices.

    /// The width of a panel, which is what a work-item has registers for.
    std::int64_t block = 64;
    /// Work is halved down to panels, which takes more launches at each level. Products that sum this many terms are
    /// near their best speed, so no part is wider.
    std::int64_t widest_part = 512;
    /// A symmetric update goes in strips of rows, to skip most of the other triangle. One strip still fills the device.
    std::int64_t symmetric_strip = 2048;
    /// On the host, a smaller matrix is not worth looking at for whether it is triangular.
    std::int64_t least_inspected = 32;
};

inline constexpr solver_tuning_table solver_tuning;

}  // namespace lazy::detail
