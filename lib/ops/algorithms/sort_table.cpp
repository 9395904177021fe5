#include "lib/ops/algorithms/sort_table.hpp"

#include <fmt/format.h>

#include <lazy_array/elementwise.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {
namespace {

sorted_pair sort_parts(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                       const ordering& order, const node_ref& groups, bool gives_keys) {
    if (keys->extents.elements() == 0 || keys->extents[axis] == 1) return {keys, values};
    const bool picks = values && record_bytes(flat_leaves({values})) > widest_carried_bytes;
    const node_ref carried = picks ? positions_along(keys->extents, axis) : values;
    const std::size_t last = keys->extents.size() - 1;
    node_list parts;
    // A complex number with a NaN in either part comes after all others, which takes a key before its parts.
    if (is_complex(keys->type.id()) && !order.less) {
        const any_array has_nan = isnan(array_of(keys));
        parts.push_back(move_axis(node_of(order.descending ? any_array(!has_nan) : has_nan), axis, last));
    }
    const std::size_t first_key = parts.size();
    // NaT is the least count, so it comes last of itself in descending order.
    const bool moves_nat = !order.less && !order.descending;
    parts.push_back(move_axis(moves_nat ? with_nat_last(keys) : keys, axis, last));
    if (carried) parts.push_back(move_axis(carried, axis, last));
    if (groups) parts.push_back(groups);
    const std::size_t key_columns = first_key + leaves_of(keys->type).size();
    primitive_job job{.name = std::string(name),
                      .attributes = sort_attributes{.axis = static_cast<std::int64_t>(axis),
                                                    .keys = static_cast<std::int64_t>(key_columns),
                                                    .descending = order.descending,
                                                    .begin_bit = order.begin_bit,
                                                    .end_bit = order.end_bit,
                                                    .has_groups = static_cast<bool>(groups)},
                      .operands = flat_leaves(parts)};
    if (order.less) job.functions = {order.less};
    // Each column is a node of its own, so that a result can be put together without running the sort.
    for (std::size_t i = gives_keys ? first_key : key_columns; i < job.operands.size() - (groups ? 1 : 0); ++i)
        job.results.push_back({job.operands[i]->type, keys->extents});
    const node_list columns = results_of(job);
    const std::size_t given_keys = gives_keys ? key_columns - first_key : 0;
    sorted_pair sorted;
    if (gives_keys) sorted.keys = make_pack(keys->type, sublist(columns, 0, given_keys));
    if (gives_keys && moves_nat) sorted.keys = with_nat_restored(sorted.keys);
    if (carried) sorted.values = make_pack(carried->type, sublist(columns, given_keys, columns.size() - given_keys));
    if (picks) sorted.values = pick_along(values, sorted.values, axis);
    return sorted;
}

}  // namespace

ordering ordering_for(std::string_view name, dtype keys, const comparison& less, const sort_options& options) {
    ordering order{.descending = options.descending};
    if (less) order.less = function_of(*less, type_id::bool_)[0];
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
                       const ordering& order, const node_ref& groups) {
    return sort_parts(name, keys, values, axis, order, groups, true);
}

node_ref order_by(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                  const ordering& order) {
    return sort_parts(name, keys, values, axis, order, {}, false).values;
}

}  // namespace lazy::detail
