#include "lib/algorithms/host_sorts.hpp"

#include "lib/algorithms/sort_keys.hpp"

namespace lazy::detail {

node_ref positions_in_order(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                            std::int64_t first, std::int64_t count) {
    node_list keys = sublist(columns, 0, order.keys);
    for (std::size_t i = 0; !order.less && i < keys.size(); ++i) {
        const auto [begin, end] = bit_range(keys[i]->type.id(), order);
        keys[i] = bit_field(ordered_bits(keys[i], order.descending), begin, end - begin);
    }
    skeleton_call call(place, "order", 1);
    call.load("load", width::one, {{"key", keys}});
    if (order.less) {
        const binary_function less(keys, {order.less});
        call.function(
            "less", width::one, {"flag", less.result},
            {{"key", order.descending ? less.right : less.left}, {"key", order.descending ? less.left : less.right}});
    }
    const std::int64_t size = columns[0]->extents[0];
    node_ref positions = place.allocate(type_id::int64, size / length * count);
    call.buffer("order", positions);
    call.launch(1, {{"size", size}, {"length", length}, {"first", first}, {"count", count}});
    call.run();
    return positions;
}

node_list sort_on_host(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                       const node_list& written) {
    const node_ref positions = positions_in_order(place, columns, length, order, 0, length);
    node_list sorted;
    for (const node_ref& each : written.empty() ? parameters_like(columns) : written)
        sorted.push_back(pick(columns[as_parameter(*each).position], positions));
    place.launch(sorted, keep_held::none);
    return sorted;
}

}  // namespace lazy::detail
