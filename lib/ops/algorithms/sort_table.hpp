#pragma once

#include <lazy_array/sorting.hpp>

#include "lib/algorithms/sort_passes.hpp"
#include "lib/ops/algorithms/arguments.hpp"

// Sorts of arrays of any shape and type. They run when a result is first needed, and write only the results that
// something then refers to.
namespace lazy::detail {

struct sorted_pair {
    node_ref keys;
    node_ref values;
};

/// The ordering that the user asks for. Throws `value_error` for a bit range that the keys do not have.
ordering ordering_for(std::string_view name, dtype keys, const comparison& less, const sort_options& options);
/// Sorts `keys` along an axis. `values`, if given, has their shape and moves with them. `groups`, if given, numbers
/// the elements of keys with one axis from 0 up to at most their count, and counts before the keys do.
sorted_pair sort_along(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                       const ordering& order, const node_ref& groups = {});
/// The values of `sort_along` alone. Elementwise work on a single result goes into the last pass.
node_ref order_by(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                  const ordering& order);
/// The coordinates along one axis, with the whole shape, as int32 if that holds them.
node_ref positions_along(const shape& extents, std::size_t axis);
/// For each line along an axis, its elements at the positions, which broadcast and are in range.
node_ref pick_along(const node_ref& values, const node_ref& positions, std::size_t axis);

}  // namespace lazy::detail
