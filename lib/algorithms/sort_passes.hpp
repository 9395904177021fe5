#pragma once

#include "lib/algorithms/skeleton_call.hpp"

// Stable sorts of a table: real nodes with one axis and one size, called columns, that move together.
// Each stretch of `length` elements is sorted by itself. The results are new stored columns.
namespace lazy::detail {

/// The order of a table's first `keys` columns, of which the first counts most.
struct ordering {
    std::size_t keys = 1;
    /// NaNs come last either way.
    bool descending = false;
    /// Only these bits of a key count, after it has been mapped to an unsigned integer in the same order.
    std::int64_t begin_bit = 0;
    std::int64_t end_bit = 64;
    /// The user's comparison, as a primitive's function, in place of the keys' own order.
    node_ref less = {};
    /// Whether the table can have several rows, whatever their number now.
    bool has_rows = false;
    /// Whether a single short row is merged too. That takes fewer launches, but other kernels than a long row does.
    bool merges_if_short = false;
};

/// The bits of a key of this type that count, as the first and the end.
std::pair<std::int64_t, std::int64_t> bit_range(type_id type, const ordering& order);

/// Several rows that are shorter than this are merged, since a radix pass costs a table of digits for each row.
inline constexpr std::int64_t shortest_radix_row = 256;

/// Wider values do not move in every pass, but are picked once by their positions.
inline constexpr std::int64_t widest_carried_bytes = 8;

/// The table has elements. Given `written`, expressions of `parameters_like(columns)`, the last pass writes those in
/// place of the columns.
node_list sort_columns(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                       const node_list& written = {});
/// Sorts a whole table by its first column, of integers from 0 up to `bound`.
node_list sort_by_small_key(executor& place, const node_list& columns, std::int64_t bound,
                            const node_list& written = {});

}  // namespace lazy::detail
