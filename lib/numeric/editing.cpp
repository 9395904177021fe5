// Arrays with elements added or left out.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/editing.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// One entry for each axis, from a list that has that or one for all.
template <class Sides>
std::vector<Sides> for_each_axis(const std::vector<Sides>& given, std::string_view what, const shape& extents) {
    if (given.size() == 1) return std::vector(extents.size(), given[0]);
    if (given.size() == extents.size()) return given;
    throw shape_error(fmt::format("pad: {} pairs of {} do not match shape {}", given.size(), what, to_string(extents)));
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
    for (handle& each : arrays) {
        if (each.ndim() < 3) each = with_trailing_axes(untyped(at_least(std::move(each), 2)), 1);
    }
    return concatenate(std::move(arrays), 2);
}

handle diag(handle array, std::int64_t k) {
    if (array.ndim() == 2) return diagonal(std::move(array), k, 0, 1);
    if (array.ndim() != 1)
        throw shape_error(fmt::format("diag: shape {} is neither a vector's nor a matrix's", to_string(array.shape())));
    // Each column has one element on the diagonal, so a row of them broadcasts to the matrix.
    const std::int64_t before = std::max<std::int64_t>(k, 0);
    const std::int64_t after = -std::clamp<std::int64_t>(k, -INT64_MAX, 0);
    const any_array columns = untyped(pad(std::move(array), {before, after}, pad_mode::constant, {}));
    return where(lazy::eye<bool>(columns.size(), none, k), columns, lazy::zeros({}, columns.dtype()));
}

handle pad_each_side(handle array, const pad_widths& widths, pad_mode mode, const pad_constants& constants) {
    if (mode != pad_mode::constant) throw value_error("pad: only the constant mode takes a value");
    const shape extents = array.shape();
    const std::vector<pad_widths::sides> wanted = for_each_axis(widths.list, "widths", extents);
    const std::vector<pad_constants::sides> values = for_each_axis(constants.list, "constants", extents);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        std::vector<pad_widths::sides> border(extents.size(), {0, 0});
        border[axis] = {wanted[axis].before, 0};
        array = pad(std::move(array), border, mode, values[axis].before);
        border[axis] = {0, wanted[axis].after};
        array = pad(std::move(array), border, mode, values[axis].after);
    }
    return array;
}

}  // namespace lazy::detail
