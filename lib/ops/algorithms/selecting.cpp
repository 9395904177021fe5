#include <lazy_array/selecting.hpp>

#include "lib/ops/algorithms/sort_table.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {

handle filter(handle array, handle mask) {
    node_ref values = peek(std::move(array));
    node_ref passes = peek(std::move(mask));
    // Filtering a selection again is one selection under both masks.
    const auto selected = element_mask(*values);
    const auto tested = element_mask(*passes);
    if (selected && tested && selected->mask == tested->mask) {
        return handle_of(
            make_masked(selected->values, make_elementwise(op::logical_and, {tested->mask, tested->values})));
    }
    values = settle(std::move(values));
    passes = settle(std::move(passes));
    require_same_shape("filter", "the array and the mask", values, passes);
    return handle_of(make_masked(std::move(values), std::move(passes)));
}

handle flatnonzero(handle array) {
    const node_ref mask = flatten(convert(node_of(std::move(array)), type_id::bool_));
    return handle_of(make_masked(make_cast(make_position(mask->extents[0]), type_id::int64), mask));
}

std::vector<lazy_array<std::int64_t>> nonzero(handle array) {
    const shape extents = array.shape();
    if (extents.empty()) throw shape_error("nonzero: a 0-d array has no coordinates; use flatnonzero");
    lazy_array<std::int64_t> positions(unchecked, flatnonzero(std::move(array)));
    if (extents.size() == 1) return {positions};
    // Counted once here, rather than once for each axis.
    positions = {unchecked, handle_of(node_of(positions))};
    std::vector<lazy_array<std::int64_t>> coordinates;
    for (const std::int64_t stride : dense_strides(extents, 1)) {
        coordinates.push_back(floor_divide(positions, stride) % extents[coordinates.size()]);
    }
    return coordinates;
}

handle stable_partition(handle array, handle mask) {
    const node_ref values = node_of(std::move(array));
    const node_ref passes = node_of(std::move(mask));
    require_same_shape("stable_partition", "the array and the mask", values, passes);
    return handle_of(order_by("stable_partition", flatten(passes), flatten(values), 0, {.descending = true}));
}

}  // namespace lazy::detail
