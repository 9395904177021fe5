// Arrays of positions and coordinates.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/indices.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/scatter.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

std::vector<handle> coordinates_of(handle array) {
    std::vector<lazy_array<std::int64_t>> found = nonzero(std::move(array));
    return moved_handles(found);
}

/// The shape only describes positions, so it may be larger than any array.
void check_countable(std::string_view name, const shape& extents) {
    std::int64_t count = 1;
    for (const std::int64_t extent : extents) {
        if (extent < 0) throw shape_error(fmt::format("{}: shape {} has a negative extent", name, to_string(extents)));
        if (__builtin_mul_overflow(count, std::max<std::int64_t>(extent, 1), &count))
            throw shape_error(
                fmt::format("{}: shape {} has more elements than int64 can count", name, to_string(extents)));
    }
}

}  // namespace

std::vector<handle> coordinate_grids(const shape& extents, dtype type) {
    check_shape("indices", extents, type.itemsize());
    std::vector<handle> lines;
    for (const std::int64_t extent : extents) lines.push_back(detail::arange(0, extent, 1, type));
    return meshgrid(std::move(lines), indexing::ij, false);
}

handle indices(const shape& extents, dtype type) {
    return extents.empty() ? detail::zeros(0, type) : stack(coordinate_grids(extents, type), 0);
}

std::vector<handle> open_mesh(std::vector<handle> lines) {
    for (handle& line : lines) {
        if (line.ndim() != 1)
            throw shape_error(fmt::format("ix_: each argument has one axis, not shape {}", to_string(line.shape())));
        if (line.dtype() == type_id::bool_) line = flatnonzero(std::move(line));
        // An empty list has become floats.
        if (line.dtype() == type_id::float64 && line.size() == 0) line = astype(std::move(line), type_id::int64);
    }
    return meshgrid(std::move(lines), indexing::ij, true);
}

handle tri(std::int64_t rows, optional_integer columns, std::int64_t k, dtype type) {
    const shape extents{std::max<std::int64_t>(rows, 0), std::max<std::int64_t>(columns.value_or(rows), 0)};
    return tril(full(extents, 1, type), k);
}

std::vector<handle> tril_indices(std::int64_t rows, std::int64_t k, optional_integer columns) {
    return coordinates_of(tri(rows, columns, k, type_id::bool_));
}

std::vector<handle> triu_indices(std::int64_t rows, std::int64_t k, optional_integer columns) {
    return coordinates_of(!untyped(tri(rows, columns, std::max(k, INT64_MIN + 1) - 1, type_id::bool_)));
}

std::vector<handle> unravel_index(handle positions, const shape& extents) {
    check_countable("unravel_index", extents);
    const any_array checked = checked_positions("unravel_index", std::move(positions), extents.elements());
    std::vector<handle> coordinates;
    for (const std::int64_t stride : dense_strides(extents, 1))
        coordinates.push_back(floor_divide(checked, stride) % extents[coordinates.size()]);
    return coordinates;
}

handle ravel_multi_index(std::vector<handle> coordinates, const shape& extents) {
    constexpr std::string_view name = "ravel_multi_index";
    check_countable(name, extents);
    if (coordinates.size() != extents.size()) {
        throw shape_error(
            fmt::format("{}: {} coordinates do not match shape {}", name, coordinates.size(), to_string(extents)));
    }
    any_array positions = lazy::zeros({}, type_id::int64);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        positions =
            std::move(positions) * extents[axis] + checked_positions(name, std::move(coordinates[axis]), extents[axis]);
    }
    return positions;
}

handle argwhere(handle array) {
    const int rank = array.ndim();
    return sliced(untyped(stack(coordinates_of(at_least(std::move(array), 1)), 1)), 1, slice(rank));
}

shape matrix_extents(std::string_view name, const handle& matrix) {
    if (matrix.ndim() == 2) return matrix.shape();
    throw shape_error(fmt::format("{}: takes a matrix, not shape {}", name, to_string(matrix.shape())));
}

std::vector<handle> diag_indices(std::int64_t extent, std::int64_t rank) {
    if (rank > max_rank)
        throw shape_error(fmt::format("diag_indices: an array has at most {} axes, not {}", max_rank, rank));
    return {static_cast<std::size_t>(std::max<std::int64_t>(rank, 0)), lazy::arange(extent)};
}

std::vector<handle> diag_indices_from(const handle& array) {
    const shape extents = array.shape();
    if (extents.size() < 2 || std::ranges::count(extents, extents[0]) != std::ssize(extents))
        throw shape_error(fmt::format("diag_indices_from: shape {} has no main diagonal", to_string(extents)));
    return diag_indices(extents[0], std::ssize(extents));
}

void fill_diagonal(handle& array, operand values, bool wraps) {
    const shape extents = array.shape();
    if (extents.size() < 2 || (extents.size() > 2 && std::ranges::count(extents, extents[0]) != std::ssize(extents)))
        throw shape_error(fmt::format("fill_diagonal: shape {} has no diagonal", to_string(extents)));
    if (shape_of(values).elements() == 0) return;
    std::int64_t step = 0;
    for (const std::int64_t stride : dense_strides(extents, 1)) step += stride;
    put(std::array{&array},
        lazy::arange(wraps ? divide_up(extents.elements(), step) : std::ranges::min(extents)) * step,
        std::span(&values, 1));
}

}  // namespace lazy::detail
