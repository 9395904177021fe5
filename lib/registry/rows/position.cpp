#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/indices.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

std::vector<handle> open_mesh(const value& given) {
    std::vector<handle> lines;
    for (const value& each : *given.as<sequence>()->items) lines.push_back(to_positions(each));
    return detail::open_mesh(std::move(lines));
}

outcome indices(const shape& extents, dtype type, bool sparse) {
    if (!sparse) return detail::indices(extents, type);
    std::vector<handle> lines;
    for (const int64_t extent : extents) lines.push_back(detail::indices(extent, type));
    return detail::meshgrid(std::move(lines), indexing::ij, true);
}

std::vector<handle> unravel_index(handle positions, shape extents, order layout) {
    const bool is_turned = layout == order::column_major;
    if (is_turned) std::ranges::reverse(extents);
    std::vector<handle> coordinates = detail::unravel_index(std::move(positions), extents);
    if (is_turned) std::ranges::reverse(coordinates);
    return coordinates;
}

index_mode mode_at(const value& modes, std::size_t axis, std::size_t rank) {
    const auto* const list = modes.as<sequence>();
    if (list != nullptr && list->items->size() != rank)
        throw value_error("ravel_multi_index: give one mode, or one for each axis");
    const std::string word = to_text(list != nullptr ? (*list->items)[axis] : modes);
    if (word == "raise") return index_mode::raise;
    if (word == "wrap" || word == "clip") return word == "wrap" ? index_mode::wrap : index_mode::clip;
    throw value_error(fmt::format("ravel_multi_index: a mode is 'raise', 'wrap' or 'clip', not '{}'", word));
}

handle ravel_multi_index(std::vector<handle> coordinates, shape extents, const value& modes, order layout) {
    for (std::size_t axis = 0; axis < std::min(extents.size(), coordinates.size()); ++axis) {
        coordinates[axis] = detail::positions_in_mode("ravel_multi_index", std::move(coordinates[axis]), extents[axis],
                                                      mode_at(modes, axis, extents.size()));
    }
    if (layout == order::column_major) {
        std::ranges::reverse(extents);
        std::ranges::reverse(coordinates);
    }
    return detail::ravel_multi_index(std::move(coordinates), extents);
}

template <auto Function>
std::vector<handle> for_matrix(const handle& matrix, int64_t k) {
    const shape extents = detail::matrix_extents("indices_from", matrix);
    return Function(extents[0], k, extents[1]);
}

}  // namespace

std::vector<row> position_rows() {
    return {
        {"nonzero(x|a: array, /) -> arrays", "For each axis, the coordinates of the elements that are not zero.",
         detail::nonzero},
        {"flatnonzero(a|a: array, /) -> array", "The row-major positions of the elements that are not zero.",
         detail::flatnonzero},
        {"argwhere(a|a: array, /) -> array", "The coordinates of the elements that are not zero, one element to a row.",
         detail::argwhere},
        {"indices(dimensions: shape, dtype: dtype = 'int64', sparse: bool = False) -> array, or arrays by sparse",
         "The coordinates of every element of a shape, stacked along a first axis; with `sparse`, lines that broadcast "
         "to it.",
         indices},
        {"ix_(*args: indices) -> arrays",
         "Index arrays that pick every combination of these positions, or of the true ones of masks.", open_mesh},
        {"tril_indices(n: int, k: int = 0, m: int = None) -> arrays",
         "The rows and the columns of the elements at and below the `k`th diagonal.", detail::tril_indices},
        {"triu_indices(n: int, k: int = 0, m: int = None) -> arrays",
         "The rows and the columns of the elements at and above the `k`th diagonal.", detail::triu_indices},
        {"tril_indices_from(arr: array, k: int = 0) -> arrays", "`tril_indices` for the shape of a matrix.",
         for_matrix<detail::tril_indices>},
        {"triu_indices_from(arr: array, k: int = 0) -> arrays", "`triu_indices` for the shape of a matrix.",
         for_matrix<detail::triu_indices>},
        {"diag_indices(n: int, ndim: int = 2) -> arrays",
         "For each axis, the coordinates along the main diagonal of an array with `ndim` axes of extent `n`.",
         detail::diag_indices},
        {"diag_indices_from(arr: array) -> arrays", "`diag_indices` for the shape of an array.",
         detail::diag_indices_from},
        {"unravel_index(indices: array, shape: shape, order: 'C'|'F' = 'C') -> arrays",
         "For each axis of `shape`, the coordinates of row-major positions. One out of range is an error when a result "
         "is read.",
         unravel_index},
        {"ravel_multi_index(multi_index: arrays, dims: shape, mode: any = 'raise', order: 'C'|'F' = 'C') -> array",
         "The row-major positions of coordinates, which come as one array for each axis. One out of range is an error "
         "when the result is read, unless the mode, for all axes or for each, is 'wrap' or 'clip'.",
         ravel_multi_index},
    };
}

}  // namespace lazy::registry
