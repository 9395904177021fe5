#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The numbers that each template of codegen/schedules reads as `p.name`. The geometry fills these structs, and a
// kernel's `arguments` struct starts with the same fields. A test checks that templates read exactly these.
namespace lazy::detail {

using named_numbers = std::vector<std::pair<const char*, std::int64_t>>;

/// The names in a list such as "rows, columns". They last as long as the process.
const std::vector<std::string>& split_field_names(std::string_view list);
named_numbers name_numbers(const std::vector<std::string>& names, std::span<const std::int64_t> values);

/// Gives a struct `numbers()`, which pairs each field with its own name. It does not compile if one is left out.
#define LAZY_ARRAY_NAMED_NUMBERS(...)                                                   \
    named_numbers numbers() const {                                                     \
        static const std::vector<std::string>& names = split_field_names(#__VA_ARGS__); \
        const std::array values{__VA_ARGS__};                                           \
        static_assert(sizeof values == sizeof *this);                                   \
        return name_numbers(names, values);                                             \
    }

// In all of them, `columns` is the extent of the lane loop, and a slot is one work-item's lanes of a row. A unit is the
// work on one split of one result, or of one panel of results. `finishing` is 1 in the launch that merges the splits.
// On a CPU, `ahead` is how many bytes ahead loads prefetch, and `stream` is 1 if stores should pass the cache by.
// On a GPU, a `shift` is the logarithm of a power of two; `lane_shift` is that of the distance between lanes.

struct cpu_map_arguments {
    /// Of one plane, where tiles are staged.
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t row_tiles;
    std::int64_t tile_rows;
    std::int64_t tile_columns;
    std::int64_t column_tiles;
    std::int64_t tiles;
    std::int64_t tiles_per_item;
    /// How far a row's part of a tile may move back to align its stores.
    std::int64_t slack;
    std::int64_t ahead;
    /// The columns after a staged strip that spare lanes may read.
    std::int64_t padding;
    std::int64_t stream;
    LAZY_ARRAY_NAMED_NUMBERS(rows, columns, row_tiles, tile_rows, tile_columns, column_tiles, tiles, tiles_per_item,
                             slack, ahead, padding, stream)
};

struct cpu_rows_arguments {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t blocks_per_line;
    /// A block is this many runs of `run_columns`, from as many equal parts of the row.
    std::int64_t runs;
    std::int64_t run_columns;
    std::int64_t ahead;
    /// The distance to the row that later passes prefetch, or 0.
    std::int64_t next_row;
    /// In a row. To the finishing launch, each split is a block.
    std::int64_t blocks;
    /// All of them, or a power of two.
    std::int64_t blocks_per_split;
    std::int64_t splits;
    std::int64_t finishing;
    std::int64_t units;
    std::int64_t units_per_item;
    std::int64_t stream;
    LAZY_ARRAY_NAMED_NUMBERS(rows, columns, blocks_per_line, runs, run_columns, ahead, next_row, blocks,
                             blocks_per_split, splits, finishing, units, units_per_item, stream)
};

struct cpu_columns_arguments {
    /// To the finishing launch, each split is a row.
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t lines;
    std::int64_t slots;
    std::int64_t panels;
    std::int64_t panel_vectors;
    std::int64_t ahead;
    std::int64_t block_rows;
    std::int64_t rows_per_split;
    std::int64_t splits;
    std::int64_t finishing;
    std::int64_t units;
    std::int64_t units_per_item;
    std::int64_t stream;
    LAZY_ARRAY_NAMED_NUMBERS(rows, columns, lines, slots, panels, panel_vectors, ahead, block_rows, rows_per_split,
                             splits, finishing, units, units_per_item, stream)
};

struct gpu_map_arguments {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t tile_rows;
    std::int64_t column_tiles;
    /// Of the slots across a tile.
    std::int64_t width_shift;
    std::int64_t lane_shift;
    LAZY_ARRAY_NAMED_NUMBERS(rows, columns, tile_rows, column_tiles, width_shift, lane_shift)
};

struct gpu_rows_arguments {
    std::int64_t columns;
    /// In a row; 0 in the finishing launch, which reads no elements.
    std::int64_t slots;
    std::int64_t slots_per_line;
    /// Those whose lanes are all live.
    std::int64_t whole_slots;
    std::int64_t slots_per_split;
    std::int64_t splits;
    std::int64_t finishing;
    std::int64_t units;
    /// Of the work-items that share a unit.
    std::int64_t team_shift;
    std::int64_t lane_shift;
    LAZY_ARRAY_NAMED_NUMBERS(columns, slots, slots_per_line, whole_slots, slots_per_split, splits, finishing, units,
                             team_shift, lane_shift)
};

struct gpu_columns_arguments {
    /// To the finishing launch, each split is a row.
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t lines;
    std::int64_t slots;
    std::int64_t panels;
    std::int64_t rows_per_split;
    std::int64_t splits;
    std::int64_t finishing;
    std::int64_t units;
    /// Of the work-items that share a unit, across its slots and down its rows.
    std::int64_t width_shift;
    std::int64_t height_shift;
    std::int64_t lane_shift;
    LAZY_ARRAY_NAMED_NUMBERS(rows, columns, lines, slots, panels, rows_per_split, splits, finishing, units, width_shift,
                             height_shift, lane_shift)
};

#undef LAZY_ARRAY_NAMED_NUMBERS

}  // namespace lazy::detail
