// Arrays with elements added or left out.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/editing.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/selecting.hpp>

#include <lazy_array/reductions.hpp>
#include <lazy_array/searching.hpp>
#include "lib/core/extents.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// Slices, of which there may be several, before one position.
handle inserted_before(const any_array& old, std::int64_t position, const any_array& added, std::size_t axis) {
    shape extents = old.shape();
    if (position < -extents[axis] || position > extents[axis])
        throw index_error(fmt::format("insert: position {} is out of range for extent {}", position, extents[axis]));
    const std::int64_t cut = position < 0 ? position + extents[axis] : position;
    extents[axis] = added.shape()[axis];
    any_array middle = lazy::zeros(extents, old.dtype());
    middle.fill(added);
    return concatenate(
        handle_list(sliced(old, axis, slice(cut)), std::move(middle), sliced(old, axis, slice(cut, none))), axis);
}

/// A slice, a mask or integers, as int64 positions.
any_array positions_to_insert_at(index_item positions, std::int64_t extent) {
    if (const auto* const range = std::get_if<slice>(&positions)) return lazy::arange(extent)(*range);
    handle* const given = std::get_if<handle>(&positions);
    if (given == nullptr)
        throw type_error("insert: the positions are an integer, a slice, an array of integers or a mask");
    const bool is_mask = given->dtype() == type_id::bool_;
    if (given->ndim() > 1 || (is_mask && given->ndim() == 0))
        throw shape_error(fmt::format("insert: the positions have one axis, not shape {}", to_string(given->shape())));
    if (is_mask) return untyped(flatnonzero(std::move(*given)));
    if (!is_integer(given->dtype().id()))
        throw also<type_error>(numpy_class::index,
                               fmt::format("insert: positions are integers, not {}", given->dtype().name()));
    return untyped(astype(std::move(*given), type_id::int64));
}

}  // namespace

handle append_to(handle array, operand values, optional_integer axis) {
    const dtype type = values.weak ? common_type(array.dtype(), own_type(values), true) : own_type(values);
    return concatenate(handle_list(std::move(array), as_array("append", std::move(values), type)), axis);
}

handle delete_from(handle array, index_item positions, optional_integer axis) {
    const std::int64_t extent = length_along("delete", array, axis);
    if (std::holds_alternative<none_t>(positions) || std::holds_alternative<ellipsis_t>(positions))
        throw type_error("delete: the positions are an integer, a slice, an array of integers or a mask");
    const handle* const mask = std::get_if<handle>(&positions);
    if (mask != nullptr && mask->dtype() == type_id::bool_ && mask->shape() != shape{extent}) {
        throw also<index_error>(numpy_class::value, fmt::format("delete: a mask of shape {} does not match extent {}",
                                                                to_string(mask->shape()), extent));
    }
    lazy_array<bool> kept = lazy::ones<bool>(extent);
    kept(std::move(positions)) = false;
    return take(std::move(array), flatnonzero(handle(std::move(kept))), axis);
}

handle insert_at(handle array, index_item positions, operand values, optional_integer axis) {
    const any_array old = axis ? untyped(std::move(array)) : flattened(std::move(array));
    const std::size_t along = normalize_axis("insert", axis.value_or(0), old.ndim());
    const std::int64_t extent = old.shape()[along];
    const shape given_extents = shape_of(values);
    const any_array added = untyped(full(given_extents, std::move(values), old.dtype()));
    if (const auto* const one = std::get_if<std::int64_t>(&positions))
        return inserted_before(old, *one, lazy::moveaxis(untyped(at_least(added, old.ndim())), 0, along), along);
    const any_array given = positions_to_insert_at(std::move(positions), extent);
    if (given.ndim() == 0) return insert_at(old, given.item<std::int64_t>(), added, along);
    if (given.size() == 1)
        return inserted_before(old, given.item<std::int64_t>(), untyped(at_least(added, old.ndim())), along);

    const any_array before = checked_positions("insert", where(given < 0, given + extent, given), extent + 1);
    const auto [sorted, order] = lazy::sort_by_key(before, lazy::arange(before.size()));
    lazy_array<std::int64_t> places = lazy::zeros<std::int64_t>(before.size());
    places(order) = sorted + lazy::arange(before.size());
    shape extents = old.shape();
    extents[along] += before.size();
    any_array result = lazy::zeros(extents, old.dtype());
    const auto write = [&](handle where_to, const any_array& what) {
        index_list items(along, slice());
        items.push_back(std::move(where_to));
        write_part(path_from(result, std::move(items)), no_elements(old.dtype()), what);
    };
    write(std::move(places), added);
    write(lazy::arange(extent) + lazy::searchsorted(sorted, lazy::arange(extent), side::right), old);
    return result;
}

handle resize(handle array, const shape& extents) {
    check_shape("resize", extents, array.dtype().itemsize());
    const std::int64_t size = array.size();
    if (size == 0 || extents.elements() == 0) return detail::zeros(extents, array.dtype());
    const any_array repeated = untyped(tile(flattened(std::move(array)), divide_up(extents.elements(), size)));
    return repeated(slice(extents.elements())).reshape(extents);
}

index_list trimmed_part(handle array, trimming ends, const axes& axis) {
    const int rank = array.ndim();
    const any_array is_set = untyped(astype(std::move(array), type_id::bool_));
    const shape trimmed = axes_in_order("trim_zeros", axis, rank);
    index_list items(rank, slice());
    for (const std::int64_t each : trimmed) {
        shape others = axes_in_order("trim_zeros", none, rank);
        others.erase_at(each);
        const any_array line = lazy::any(is_set, {.axis = others});
        const any_array places = lazy::arange(line.size());
        const any_array first = lazy::min(places, {.where = line, .initial = line.size()});
        const any_array last = lazy::max(places, {.where = line, .initial = -1});
        lazy::eval(first, last);
        const auto start = first.item<std::int64_t>();
        const auto stop = last.item<std::int64_t>() + 1;
        items[each] = stop == 0
                          ? slice(0)
                          : slice(ends == trimming::back ? 0 : start, ends == trimming::front ? line.size() : stop);
    }
    return items;
}

handle compress(handle condition, handle array, optional_integer axis) {
    if (condition.ndim() != 1)
        throw shape_error(
            fmt::format("compress: the conditions have one axis, not shape {}", to_string(condition.shape())));
    array = at_least(std::move(array), 1);
    if (!axis || array.ndim() == 1) {
        normalize_axis("compress", axis.value_or(0), 1);
        return extract(std::move(condition), std::move(array));
    }
    return take(std::move(array), flatnonzero(std::move(condition)), axis);
}

handle choose(handle positions, std::vector<operand> choices, index_mode mode) {
    if (choices.empty()) throw value_error("choose: takes one choice or more");
    const std::int64_t count = std::ssize(choices);
    const any_array chosen = mode == index_mode::raise ? checked_positions("choose", std::move(positions), count)
                                                       : positions_in_mode("choose", std::move(positions), count, mode);
    const dtype type = common_type(choices);
    any_array result = as_array("choose", choices[0], type);
    for (std::int64_t i = count; i-- > 0;)
        result = where(chosen == i, as_array("choose", std::move(choices[i]), type), std::move(result));
    return result;
}

handle take_in_mode(handle array, handle positions, optional_integer axis, index_mode mode) {
    if (mode == index_mode::raise) return take(std::move(array), std::move(positions), axis);
    handle within = positions_in_mode("take", std::move(positions), length_along("take", array, axis), mode);
    return take(std::move(array), std::move(within), axis);
}

handle join_blocks(std::vector<handle> parts, int depth, int rank) {
    if (parts.empty()) throw value_error("block: a list of blocks cannot be empty");
    for (const handle& each : parts) rank = std::max(rank, each.ndim());
    for (handle& each : parts) each = at_least(std::move(each), rank);
    return concatenate(std::move(parts), -depth);
}

handle block_rows(std::vector<std::vector<handle>> rows) {
    std::vector<handle> joined;
    for (std::vector<handle>& row : rows) joined.push_back(join_blocks(std::move(row), 1, 2));
    return join_blocks(std::move(joined), 2, 2);
}

handle extract(handle condition, handle array) {
    handle values = reshape(std::move(array), -1);
    handle mask = astype(reshape(std::move(condition), -1), type_id::bool_);
    if (values.size() == mask.size()) return filter(std::move(values), std::move(mask));
    return take(std::move(values), flatnonzero(std::move(mask)), none);
}

handle column_stack(std::vector<handle> arrays) {
    for (handle& each : arrays) {
        if (each.ndim() < 2) each = with_trailing_axes(untyped(at_least(std::move(each), 1)), 1);
    }
    return concatenate(std::move(arrays), 1);
}

handle dstack(std::vector<handle> arrays) {
    for (handle& each : arrays) each = with_depth(std::move(each));
    return concatenate(std::move(arrays), 2);
}

handle diag(handle array, std::int64_t k) {
    if (array.ndim() == 2) return diagonal(std::move(array), k, 0, 1);
    if (array.ndim() != 1)
        throw shape_error(fmt::format("diag: shape {} is neither a vector's nor a matrix's", to_string(array.shape())));
    // Each column has one element on the diagonal, so a row of them broadcasts to the matrix.
    const std::int64_t before = std::max<std::int64_t>(k, 0);
    const std::int64_t after = -std::clamp<std::int64_t>(k, -INT64_MAX, 0);
    const any_array columns = untyped(detail::pad(std::move(array), {before, after}, pad_mode::constant, {}));
    return where(lazy::eye<bool>(columns.size(), none, k), columns, lazy::zeros({}, columns.dtype()));
}

}  // namespace lazy::detail
