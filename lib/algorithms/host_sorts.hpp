#pragma once

#include "lib/algorithms/sort_passes.hpp"

// Sorts for an executor that is the host. It finds the order with the standard library, and then gathers.
namespace lazy::detail {

/// For each stretch of `length` elements of a table, the row-major positions of those that a stable sort would put at
/// the `count` ranks from `first` on.
node_ref positions_in_order(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                            std::int64_t first, std::int64_t count);
/// As `sort_columns`, where `written` has only parameters.
node_list sort_on_host(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                       const node_list& written);

}  // namespace lazy::detail
