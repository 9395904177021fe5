#pragma once

#include <cstddef>
#include <cstdint>

// When the launches of a loop are held and rolled into one. Work counts additions, as the op table's costs do. None of
// these numbers changes a bit of any result.
namespace lazy::detail {

struct roll_tuning_table {
    // Which launches are short enough to roll.

    /// A CPU runs them on one core, beside the one that issues them. Up to here their data stay in its cache, and
    /// waking the others for each would gain little.
    double most_cpu_work = 0x1p21;
    std::int64_t most_cpu_elements = 1 << 17;
    /// Without a barrier across groups, one group takes the place of so many in the time of a launch.
    std::int64_t most_groups_in_turn = 8;
    /// With one, about as many groups as a large GPU starts at once.
    std::int64_t most_groups_side_by_side = 256;
    double most_gpu_work = 0x1p24;
    /// That barrier costs as much as running this many groups in turn.
    std::int64_t turns_per_barrier = 2;

    // Finding a loop.

    /// A rolled kernel compiles for as long as its bodies do together, so they are few and small.
    std::size_t most_bodies = 16;
    std::size_t most_body_values = 256;
    /// Under the GPU schedule, PoCL takes seconds for each further body that has barriers.
    std::int64_t most_reductions_for_pocl = 3;
    /// A loop is this many short launches, one straight after another, with no new kernel among them.
    std::int64_t settled_launches = 64;
    /// One that reads or flushes meanwhile gains less, so it has to last longer.
    std::int64_t settled_launches_between_uses = 256;
    /// A kernel recurs once its launches lie so far apart, unlike one that only a loop's first rounds take.
    std::int64_t recurring_span = 32;
    /// A kernel that has not run for this many is no part of it any more.
    std::int64_t forgotten_launches = 256;
    /// Kernels that earlier loops have apart get a rolled kernel together, once they have broken this many runs more
    /// than one in so many launches.
    std::int64_t most_breaks = 8;
    std::int64_t launches_per_break = 128;
    /// After a kernel has run so often its launches are held, in case a rolled kernel is about to take them.
    std::int64_t suspected_rounds = 4;
    /// A GPU stops waiting for the background once single launches have cost about half of what compiling does.
    std::int64_t patient_launches_per_body = 2048;

    // Holding.

    /// The device starts on what is held when there are so many launches,
    std::size_t most_held = 512;
    /// or about 10 ms of work for a CPU and 1 ms for a GPU.
    double most_held_cpu_work = 0x1p27;
    double most_held_gpu_work = 0x1p31;
    /// A GPU's driver may find that it has no room only at a buffer's first launch. After so many new bytes that launch
    /// is not held, so that the statement which needs the room is the one that fails.
    std::int64_t least_risky_bytes = 1 << 20;
};

inline constexpr roll_tuning_table roll_tuning;

}  // namespace lazy::detail
