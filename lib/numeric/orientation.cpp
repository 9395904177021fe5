// Rearrangements that speak of rows and columns.
#include <fmt/format.h>

#include <lazy_array/orientation.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {

handle at_least(handle array, int rank) {
    while (array.ndim() < rank) array = expand_dims(std::move(array), 0);
    return array;
}

handle rot90(handle array, std::int64_t k, const shape& plane) {
    if (plane.size() != 2) throw shape_error(fmt::format("rot90: takes two axes, not {}", to_string(plane)));
    normalize_axes("rot90", plane, array.ndim());
    for (std::int64_t turns = (k % 4 + 4) % 4; turns > 0; --turns)
        array = swapaxes(flip(std::move(array), plane[1]), plane[0], plane[1]);
    return array;
}

std::int64_t hsplit_axis(const handle& array) {
    if (array.ndim() == 0) throw shape_error("hsplit: a 0-d array has no axis to split");
    return array.ndim() > 1 ? 1 : 0;
}

std::int64_t vsplit_axis(const handle& array) {
    if (array.ndim() < 2)
        throw shape_error(fmt::format("vsplit: shape {} has no rows; use split", to_string(array.shape())));
    return 0;
}

std::int64_t dsplit_axis(const handle& array) {
    if (array.ndim() < 3)
        throw shape_error(fmt::format("dsplit: shape {} has no layers; use split", to_string(array.shape())));
    return 2;
}

handle with_depth(handle array) {
    return array.ndim() < 3 ? with_trailing_axes(untyped(at_least(std::move(array), 2)), 1) : std::move(array);
}

handle rollaxis(handle array, std::int64_t axis, std::int64_t start) {
    const int rank = array.ndim();
    const std::size_t moved = normalize_axis("rollaxis", axis, rank);
    const std::size_t before = start == rank ? rank : normalize_axis("rollaxis", start, rank);
    return moveaxis(std::move(array), moved, moved < before ? before - 1 : before);
}

}  // namespace lazy::detail
