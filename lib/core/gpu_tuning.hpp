#pragma once

#include <cstdint>

// What the GPU schedule assumes of a device. The numbers come from measurements on NVIDIA's H100. A slot is what one
// work-item takes of a row at once, and a cost counts additions, as in the op table.
namespace lazy::detail {

struct gpu_tuning_table {
    // The hardware.

    /// Work-items that run in step, and whose neighbouring accesses become one.
    std::int64_t warp = 32;
    /// Work-items that a compute unit runs at once.
    std::int64_t resident_per_unit = 2048;
    /// Work is spread until it fills the device this many times over, so that the last wave's idle time is small.
    std::int64_t waves = 4;
    /// The widest group that NVIDIA's devices run.
    std::int64_t widest_group = 1024;
    /// The widest access that one instruction makes.
    int access_bytes = 16;
    /// This many such accesses side by side use a whole cache line.
    std::int64_t items_per_line = 8;

    // Lanes and unrolling.

    /// The lanes where no access settles them, as in a generated array.
    int default_lanes = 4;
    /// Each lane of a column holds a state, and the exchange between work-items has room for four.
    int most_column_lanes = 4;
    /// A kernel that costs more than `heavy_cost` would run out of registers with more than `heavy_lanes`.
    int most_lanes = 16;
    int heavy_cost = 32;
    int heavy_lanes = 8;
    /// With lanes a warp apart, a map loads at most this many bytes at once, so that enough work-items fit a unit.
    std::int64_t most_loaded_bytes = 256;
    /// From this many such accesses on, an address for each lane of each would take most of the registers.
    std::int64_t least_crowding_accesses = 6;
    /// The same for the loads of a reduction that are clamped, lane by lane.
    std::int64_t least_crowding_clamps = 4;
    /// Past this stride, in elements, lanes a warp apart share no more cache lines than lanes side by side.
    std::int64_t longest_shared_stride = 16;
    /// Iterations that are issued together: enough loads to hide their latency, if the code stays within this cost.
    int unrolled_rounds = 4;
    int most_unrolled_cost = 256;
    /// Writing a short loop out makes its stores strided, which pays only up to this many rounds, or of a reduction.
    std::int64_t most_scattered_rounds = 3;
    std::int64_t most_scattered_reduced_rounds = 2;

    // Tiles of a map.

    /// A tile of an array that lies across the lanes is tall enough to use the cache lines that it touches,
    std::int64_t tile_rows = 64;
    /// and wide enough for the other arrays to use theirs: `items_per_line`, or this many if lanes are interleaved.
    std::int64_t least_interleaved_tile_width = 16;
    /// Several rows for each work-item spread the cost of finding its tile, and share a stencil's loads.
    std::int64_t most_rows_per_item = 4;

    // Reductions.

    /// A team has a work-item for this many slots of a row, or partial states, so that exchanges are a small part.
    std::int64_t slots_per_item = 4;
    /// The elements that a work-item has registers to keep between passes, and the vectors in a wider group.
    std::int64_t most_kept_elements = 64;
    std::int64_t kept_vectors_when_wide = 8;
    /// Rows that need fewer share the kernel that keeps this many, unless the array is large enough to notice.
    std::int64_t least_kept_vectors = 4;
    /// A work-item takes whole columns up to this long, if there are enough to fill the device.
    std::int64_t longest_whole_column = 256;
    /// Otherwise it takes at least this many rows of one, to pay for the exchange.
    std::int64_t rows_per_item = 8;
    /// The steps that one work-item takes rather than pay for a second launch, on a full device and on an idle one.
    std::int64_t unsplit_steps_when_full = 256;
    std::int64_t unsplit_steps_when_idle = 32;
    /// The steps in a split: enough to be worth its partial state, and few enough to keep a sum accurate.
    std::int64_t least_split_steps = 8;
    std::int64_t most_split_steps = 64;
    /// One team merges all the splits of a result, which bounds them. Splits along memory stay short for longer, since
    /// only then do neighbouring work-items share cache lines.
    std::int64_t most_row_splits = 16384;
    std::int64_t most_column_splits = 4096;
    std::int64_t most_splits_along_memory = 65536;

    // The choice of the loop for the lanes, in units of a contiguous access.

    /// Each step of a stride wastes a share of the cache lines that a warp fetches.
    double strided_price = 1;
    double price_per_stride = 2;
    /// Merging a team's states, once for each row.
    double fold_price = 8;

    // Algorithms: scans, sorts, counts and selections.

    /// The bytes that each lane of a work-item holds in a scan's tile, in registers.
    std::int64_t scan_lane_bytes = 16;
    std::int64_t nvidia_scan_lane_bytes = 32;
    /// Wider elements do not fit the local memory of a tile. A CPU compacts by the same rule.
    std::int64_t widest_scanned_bytes = 120;
    std::int64_t widest_compacted_bytes = 24;
    /// A scan of too few columns cuts them into chunks, for this many groups, within these bounds.
    std::int64_t column_scan_groups_per_unit = 8;
    std::int64_t most_column_chunks = 512;
    std::int64_t least_column_chunk = 64;
    /// A compaction in one pass guesses its size from a sample. It adds a spare element for so many of the guess, and
    /// of the input.
    std::int64_t sampled_tiles = 256;
    std::int64_t guesses_per_spare = 16;
    std::int64_t inputs_per_spare = 128;
    /// Longer tiles of a radix pass write longer stretches, so each work-item takes as much local memory as the device
    /// is sure to have, for up to this many elements.
    std::int64_t radix_item_bytes = 64;
    std::int64_t radix_items = 4;
    std::int64_t nvidia_radix_item_bytes = 128;
    std::int64_t nvidia_radix_items = 32;
    /// The states of earlier tiles that a work-item of a radix pass loads at once.
    std::int64_t radix_window = 4;
    /// The same bounds for a tile that is sorted by merges. It then holds a row of 4096.
    std::int64_t sort_item_bytes = 96;
    std::int64_t nvidia_sort_item_bytes = 160;
    std::int64_t sort_items = 17;
    /// A work-item takes no less than a row, so rows of up to this length have a kernel with less to leave idle.
    std::int64_t few_sort_items = 9;
    /// A merge searches for its start once for this many elements.
    std::int64_t merged_per_item = 8;
    /// Counts are kept in local memory: in a small table, which lets more groups run, or in the largest that fits.
    std::int64_t few_local_slots = 1040;
    std::int64_t most_local_slots = 8000;
    /// Each group adds its table to the result, so there are few, and each has work enough.
    std::int64_t counting_groups_per_unit = 32;
    std::int64_t selecting_groups_per_unit = 16;
    std::int64_t least_counted_per_item = 16;
    /// The elements, or the rows of one column, that a work-item folds in a sorted scatter. It carries two of them on.
    std::int64_t scattered_per_item = 32;
    std::int64_t scattered_rows_per_item = 64;
    /// A team has a work-item for this many elements of the mean segment. One that would give each more than the most
    /// holds up the launch, and is read from a tree. Wider elements do not fit a team's local memory.
    std::int64_t least_folded_per_item = 4;
    std::int64_t most_folded_per_item = 512;
    std::int64_t widest_team_folded_bytes = 32;
};

inline constexpr gpu_tuning_table gpu_tuning;

}  // namespace lazy::detail
