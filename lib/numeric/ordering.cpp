// Functions that rest on a sort or a search.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/ordering.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/time_type.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// A whole sort puts every element in its place, so the positions need only exist.
handle having_positions(std::string_view name, handle sorted, const shape& kth, optional_integer axis) {
    const std::int64_t extent = length_along(name, sorted, axis);
    for (const std::int64_t position : kth) {
        if (sorted.size() > 0 && (position < -extent || position >= extent))
            throw value_error(fmt::format("{}: {} is no position among {} elements", name, position, extent));
    }
    return sorted;
}

}  // namespace

handle lexsort(std::vector<handle> keys, std::int64_t axis) {
    if (keys.empty()) throw type_error("lexsort: takes one key or more");
    const shape extents = keys[0].shape();
    for (const handle& key : keys) {
        if (key.shape() != extents)
            throw shape_error(
                fmt::format("lexsort: keys of shapes {} and {} differ", to_string(extents), to_string(key.shape())));
    }
    if (extents.empty()) {
        normalize_axis("lexsort", axis, 1);
        return detail::zeros({}, type_id::int64);
    }
    // Each sort is stable, so it keeps the order of the keys before it among its ties.
    handle order = argsort(std::move(keys[0]), {}, {.axis = axis});
    for (handle& key : std::span(keys).subspan(1)) {
        handle among_sorted = argsort(take_along_axis(std::move(key), order, axis), {}, {.axis = axis});
        order = take_along_axis(std::move(order), std::move(among_sorted), axis);
    }
    return order;
}

handle partition_at(handle array, const shape& kth, optional_integer axis) {
    return having_positions("partition", sort(std::move(array), {}, {.axis = axis}), kth, axis);
}

handle argpartition(handle array, const shape& kth, optional_integer axis) {
    return having_positions("argpartition", argsort(at_least(std::move(array), 1), {}, {.axis = axis}), kth, axis);
}

handle sort_complex(handle array) {
    const dtype type = sorted_complex_type(array.dtype().id());
    return astype(sort(std::move(array), {}, {}), type);
}

handle argsort_by_fields(handle array, const std::vector<std::string>& names, optional_integer axis) {
    const any_array table = axis ? untyped(std::move(array)) : flattened(std::move(array));
    if (table.dtype().id() != type_id::record || table.dtype().is_date() || table.dtype().is_duration())
        throw value_error(fmt::format("sort: only structs have fields to order by, not {}", table.dtype().name()));
    std::vector<handle> keys;
    for (const std::string& name : names) keys.insert(keys.begin(), table[name]);
    for (const field_info& field : table.dtype().fields()) {
        if (std::ranges::count(names, field.name) == 0) keys.insert(keys.begin(), table[field.name]);
    }
    return lexsort(std::move(keys), axis.value_or(0));
}

handle ordered_by(handle array, handle sorter) {
    if (sorter.shape() != array.shape()) {
        throw shape_error(fmt::format("searchsorted: a sorter of shape {} does not order shape {}",
                                      to_string(sorter.shape()), to_string(array.shape())));
    }
    any_array positions = checked_positions("searchsorted", std::move(sorter), array.size());
    return take(std::move(array), handle(std::move(positions)), none);
}

handle digitize(operand x, handle bins, bool right) {
    const any_array edges = untyped(std::move(bins));
    if (is_complex(own_type(x).id()) || is_complex(edges.dtype().id()))
        throw type_error("digitize: complex numbers have no order");
    if (edges.ndim() != 1)
        throw shape_error(fmt::format("digitize: the edges have one axis, not shape {}", to_string(edges.shape())));
    const any_array rises = lazy::any(edges(slice(1, none)) > edges(slice(-1)));
    const any_array falls = lazy::any(edges(slice(1, none)) < edges(slice(-1)));
    lazy::eval(rises, falls);
    const side chosen = right ? side::left : side::right;
    if (!falls.item<bool>()) return searchsorted(handle(edges), std::move(x), chosen, {});
    if (rises.item<bool>()) throw value_error("digitize: the edges must rise or fall, not both");
    return edges.size() - untyped(searchsorted(flip(handle(edges), 0), std::move(x), chosen, {}));
}

unique_parts<dynamic> unique_with_parts(handle array, bool equal_nan) {
    const type_id type = array.dtype().id();
    const bool holds_times = is_time(array.dtype());
    const unique_parts<dynamic> parts = unique_all(std::move(array));
    if (!equal_nan || !(is_floating(type) || is_complex(type) || holds_times)) return parts;
    // NaNs come last, each as a value of its own.
    const auto nans = lazy::count_nonzero(parts.values != parts.values).item<std::int64_t>();
    if (nans < 2) return parts;
    const std::int64_t last = parts.values.size() - nans;
    const slice kept(last + 1);
    return {parts.values(kept), parts.indices(kept), minimum(parts.inverse_indices, last),
            where(lazy::arange(last + 1) == last, nans, parts.counts(kept))};
}

}  // namespace lazy::detail
