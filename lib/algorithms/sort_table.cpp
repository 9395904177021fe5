#include "lib/algorithms/sort_table.hpp"

#include <fmt/format.h>

#include <lazy_array/elementwise.hpp>

#include "lib/core/leaves.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {
namespace {

/// A sort of a table whose columns are the leaves of the keys, of the values, and then of the groups.
struct table_sort {
    /// The chosen columns in order, with the keys' shape. Given the expression of a fused store, gives that instead.
    node_list run(const node_list& table, const std::vector<std::size_t>& chosen, const node_ref& fused) const {
        node_list operands = table;
        if (order.less) operands.append(order.less->result);
        if (fused) operands.push_back(fused);
        const workplace place(operands);
        const std::size_t last = lines.size() - 1;
        const auto finish = [&](const node_list& elements) {
            return fused ? node_list{flatten(move_axis(with_element(fused, elements[0]), axis, last))} : elements;
        };
        const node_list parameters = parameters_like(table);
        node_list kept = has_groups ? node_list{parameters.back()} : node_list{};
        for (const std::size_t column : chosen) kept.push_back(parameters[column]);
        node_list sorted = sort_columns(place, table, lines[last], order, has_groups ? kept : finish(kept));
        if (has_groups) {
            const node_list without_groups = sublist(parameters_like(sorted), 1, chosen.size());
            sorted = sort_by_small_key(place, sorted, lines[last] + 1, finish(without_groups));
        }
        for (node_ref& column : sorted) column = move_axis(make_reshape(column, lines), last, axis);
        // Elementwise work is known to give row-major memory.
        return fused ? node_list{evaluate_dense(sorted[0])} : sorted;
    }

    /// The keys' shape, with the sorted axis last.
    shape lines;
    std::size_t axis;
    ordering order;
    bool has_groups;
};

/// The sorted columns from `first` on, each a node of its own, so that a result can be put together without running it.
node_list defer_sort(std::string_view name, const table_sort& sort, const node_list& table, std::size_t first,
                     const shape& extents) {
    std::vector<dtype> types;
    for (std::size_t i = first; i < table.size() - (sort.has_groups ? 1 : 0); ++i) types.push_back(table[i]->type);
    if (types.size() == 1) {
        const auto run = [sort, first, count = table.size()](const node_list& given) {
            return sort.run(sublist(given, 0, count), {first}, given.size() > count ? given.back() : node_ref());
        };
        return {defer(name, table, types[0], extents, run, true)};
    }
    return defer_each(name, table, types, extents,
                      [sort, first](const node_list& given, const std::vector<bool>& held) {
                          std::vector<std::size_t> chosen;
                          for (std::size_t i = 0; i < held.size(); ++i) {
                              if (held[i]) chosen.push_back(first + i);
                          }
                          const node_list sorted = sort.run(given, chosen, {});
                          node_list results(held.size(), {});
                          for (std::size_t i = 0; i < chosen.size(); ++i) results[chosen[i] - first] = sorted[i];
                          return results;
                      });
}

sorted_pair sort_parts(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                       ordering order, const node_ref& groups, bool gives_keys) {
    if (keys->extents.elements() == 0 || keys->extents[axis] == 1) return {keys, values};
    // Wide values move once, at the end, rather than in every pass.
    const bool picks = values && record_bytes(flat_leaves({values})) > 8;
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
    const std::size_t key_columns = order.keys = first_key + leaves_of(keys->type).size();
    const table_sort sort{parts[0]->extents, axis, std::move(order), static_cast<bool>(groups)};
    const node_list columns =
        defer_sort(name, sort, flat_leaves(parts), gives_keys ? first_key : key_columns, keys->extents);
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
    return sort_parts(name, keys, values, axis, std::move(order), groups, true);
}

node_ref order_by(std::string_view name, const node_ref& keys, const node_ref& values, std::size_t axis,
                  ordering order) {
    return sort_parts(name, keys, values, axis, std::move(order), {}, false).values;
}

}  // namespace lazy::detail
