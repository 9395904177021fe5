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

}  // namespace

std::vector<row> position_rows() {
    return {
        {"nonzero(x|a: array, /) -> arrays", "For each axis, the coordinates of the elements that are not zero.",
         detail::nonzero},
        {"flatnonzero(a|a: array, /) -> array", "The row-major positions of the elements that are not zero.",
         detail::flatnonzero},
        {"argwhere(a|a: array, /) -> array", "The coordinates of the elements that are not zero, one element to a row.",
         detail::argwhere},
        {"indices(dimensions: shape, dtype: dtype = 'int64') -> array",
         "The coordinates of every element of a shape, stacked along a first axis.", detail::indices},
        {"ix_(*args: indices) -> arrays",
         "Index arrays that pick every combination of these positions, or of the true ones of masks.", open_mesh},
        {"tril_indices(n: int, k: int = 0, m: int = None) -> arrays",
         "The rows and the columns of the elements at and below the `k`th diagonal.", detail::tril_indices},
        {"triu_indices(n: int, k: int = 0, m: int = None) -> arrays",
         "The rows and the columns of the elements at and above the `k`th diagonal.", detail::triu_indices},
        {"unravel_index(indices: array, shape: shape) -> arrays",
         "For each axis of `shape`, the coordinates of row-major positions. One out of range is an error when a result "
         "is read.",
         detail::unravel_index},
        {"ravel_multi_index(multi_index: arrays, dims: shape) -> array",
         "The row-major positions of coordinates, which come as one array for each axis. One out of range is an error "
         "when the result is read.",
         detail::ravel_multi_index},
    };
}

}  // namespace lazy::registry
