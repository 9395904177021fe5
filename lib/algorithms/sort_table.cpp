#include "lib/algorithms/sort_table.hpp"

#include <fmt/core.h>

#include "lib/core/leaves.hpp"

namespace lazy::detail {
namespace {

/// The columns of the sorted table, each a node of its own, so that a result can be put together without running it.
node_list defer_sort(std::string_view name, const node_list& columns, std::int64_t length, const ordering& order,
                     bool has_groups) {
    const auto work = std::make_shared<deferred_work>(name, [length, order, has_groups](const node_list& given) {
        node_list operands = given;
        if (order.less) operands.append(order.less->result);
        const workplace place(operands);
        node_list sorted = sort_columns(place, given, length, order);
        if (!has_groups) return sorted;
        std::rotate(sorted.begin(), sorted.end() - 1, sorted.end());
        sorted = sort_by_small_key(place, sorted, length + 1);
        return sublist(sorted, 1, sorted.size() - 1);
    });
    node_list results;
    for (const node_ref& column : std::span(columns).first(columns.size() - (has_groups ? 1 : 0))) {
        results.push_back(make_deferred(work, columns, results.size(), column->type, column->extents));
    }
    return results;
}

}  // namespace

ordering ordering_for(std::string_view name, dtype keys, const comparison& less, const sort_options& options) {
    ordering order{.descending = options.descending};
    if (less) order.less = function_of(*less, type_id::bool_);
    if (options.begin_bit == 0 && !options.end_bit) return order;
    if (less || is_compound(keys.id()) || keys == type_id::float16) {
        throw value_error(
            fmt::format("{}: a bit range does not go with {}", name, less ? "a comparison" : "keys of " + keys.name()));
    }
    const auto bits = static_cast<int>(8 * keys.itemsize());
    order.begin_bit = options.begin_bit;
    order.end_bit = options.end_bit.value_or(bits);
    if (order.begin_bit < 0 || order.begin_bit > order.end_bit || order.end_bit > bits) {
        throw value_error(fmt::format("{}: bits {} up to {} are not a range within {}", name, order.begin_bit,
                                      order.end_bit, keys.name()));
    }
    return order;
}

node_ref positions_along(const shape& extents, std::size_t axis) {
    return make_broadcast(make_position(extents[axis], axis, extents.size()), extents);
}

node_ref pick_along(const node_ref& values, const node_ref& positions, std::size_t axis) {
    shape sources;
    for (std::size_t each = 0; each < values->extents.size(); ++each)
        sources.push_back(each == axis ? -1 : static_cast<int>(each));
    return make_gather(values, {positions}, sources, values->extents, false);
}

sorted_pair sort_along(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                       ordering order, const node_ref& groups) {
    const std::int64_t length = keys->extents[axis];
    if (keys->extents.elements() == 0 || length == 1) return {keys, values};
    // Wide values move once, at the end, rather than in every pass.
    if (values && record_bytes(flat_leaves({values})) > 8) {
        const sorted_pair sorted =
            sort_along(name, keys, positions_along(keys->extents, axis), axis, std::move(order), groups);
        return {sorted.keys, pick_along(values, sorted.values, axis)};
    }
    const std::size_t last = keys->extents.size() - 1;
    node_list parts{move_axis(keys, axis, last)};
    if (values) parts.push_back(move_axis(values, axis, last));
    if (groups) parts.push_back(groups);
    order.keys = leaves_of(keys->type).size();
    const node_list columns = defer_sort(name, flat_leaves(parts), length, order, static_cast<bool>(groups));
    const auto rebuild = [&](dtype type, std::size_t first) {
        const node_ref flat = make_pack(type, sublist(columns, first, leaves_of(type).size()));
        return move_axis(make_reshape(flat, parts[0]->extents), last, axis);
    };
    return {rebuild(keys->type, 0), values ? rebuild(values->type, order.keys) : node_ref()};
}

}  // namespace lazy::detail
