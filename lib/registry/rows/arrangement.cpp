#include <lazy_array/manipulation.hpp>
#include <lazy_array/orientation.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

template <bool Equal>
std::vector<handle> split(handle array, const value& parts, int64_t axis) {
    return parts.is_number() ? detail::split_into(std::move(array), to_integer(parts), axis, Equal)
                             : detail::split_at(std::move(array), to_shape(parts), axis);
}

template <int64_t (*AxisOf)(const handle&)>
std::vector<handle> split_along(handle array, const value& parts) {
    const int64_t axis = AxisOf(array);
    return split<true>(std::move(array), parts, axis);
}

template <int Rank>
outcome at_least(std::vector<handle> arrays) {
    for (handle& each : arrays) each = detail::at_least(std::move(each), Rank);
    return one_or_tuple(std::move(arrays));
}

value common_shape(const value& shapes) {
    shape common;
    for (const value& each : *shapes.as<sequence>()->items) common = broadcast_shapes(common, to_shape(each));
    return make_tuple(common);
}

}  // namespace

std::vector<row> arrangement_rows() {
    return {
        {"reshape(x|a: array, /, shape: shape) -> ndarray",
         "The same elements under another shape, in which one extent may be -1.", detail::reshape},
        {"ravel(a|a: array, /) -> ndarray", "The elements in row-major order, along one axis.",
         [](handle array) { return detail::reshape(std::move(array), -1); }},
        {"transpose(a|a: array, /, axes: axes = None) -> ndarray", "The axes in the given order, or reversed.",
         detail::transpose},
        {"permute_dims(x|a: array, /, axes: axes = None) -> ndarray", "The array API standard's name for `transpose`.",
         detail::transpose},
        {"matrix_transpose|linalg.matrix_transpose(x|x: array, /) -> ndarray", "Exchanges the last two axes.",
         detail::matrix_transpose},
        {"swapaxes(a|a: array, /, axis1: int, axis2: int) -> ndarray", "Exchanges two axes.", detail::swapaxes},
        {"moveaxis(x|a: array, /, source: shape, destination: shape) -> ndarray",
         "Moves axes to new places; the others keep their order.", detail::moveaxis},
        {"rollaxis(a|a: array, /, axis: int, start: int = 0) -> ndarray",
         "Moves an axis to before the one that is at `start` now.", detail::rollaxis},
        {"expand_dims(x|a: array, /, axis: shape = 0) -> ndarray",
         "Adds axes of extent 1 at the given places in the result.", detail::expand_dims},
        {"squeeze(x|a: array, /, axis: axes = None) -> ndarray",
         "Drops the given axes, which have extent 1, or else all that have.", detail::squeeze},
        {"flip(x|a: array, /, axis: axes = None) -> array", "Reverses the given axes, or all.", detail::flip},
        {"flipud(m|m: array, /) -> array", "Reverses the first axis.",
         [](handle array) { return detail::flip(std::move(array), 0); }},
        {"fliplr(m|m: array, /) -> array", "Reverses the second axis.",
         [](handle array) { return detail::flip(std::move(array), 1); }},
        {"rot90(m|m: array, /, k: int = 1, axes: shape = (0, 1)) -> array",
         "Turns by `k` right angles, from the first of two axes toward the second.", detail::rot90},
        {"atleast_1d(*arys: array) -> any",
         "The array, with an axis added if it has none; for several arrays, a tuple.", at_least<1>},
        {"atleast_2d(*arys: array) -> any",
         "The array, with axes added in front until it has two; for several arrays, a tuple.", at_least<2>},
        {"atleast_3d(*arys: array) -> any",
         "The array with three axes or more: a vector lies along axis 1, and a matrix is one layer. For several "
         "arrays, a tuple.",
         [](std::vector<handle> arrays) {
             for (handle& each : arrays) each = detail::with_depth(std::move(each));
             return one_or_tuple(std::move(arrays));
         }},
        {"broadcast_shapes(*shapes: shape) -> shape", "The shape that the shapes broadcast to.", common_shape},
        {"broadcast_to(x|array: array, /, shape: shape) -> ndarray",
         "The values repeated to a shape that they broadcast to. Takes no memory.", detail::broadcast_to},
        {"broadcast_arrays(*arrays: array) -> ndarrays", "The arrays under their common shape.",
         detail::broadcast_arrays},
        {"meshgrid(*arrays: array, indexing: 'xy'|'ij' = 'xy', sparse: bool = False, copy: bool = True) -> ndarrays",
         "Coordinate grids from coordinate vectors. 'xy' swaps the first two axes, as plots do; 'ij' keeps them.",
         [](std::vector<handle> arrays, indexing layout, bool sparse, bool /*copy*/) {
             return detail::meshgrid(std::move(arrays), layout, sparse);
         }},
        {"diagonal(a|a: array, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray",
         "The diagonal `offset` places above the main one of two axes, as a new last axis.", detail::diagonal},
        {"sliding_window_view(x: array, window_shape: shape, axis: axes = None) -> ndarray",
         "Every window of the given extents over the given axes, or all. Takes no memory.",
         detail::sliding_window_view},
        {"as_strided(x: array, shape: shape, strides: shape) -> ndarray",
         "The array's memory under other extents and byte strides. Reaching outside it is an error.",
         detail::as_strided},
        {"unstack(x|x: array, /, axis: int = 0) -> arrays", "The array at each position along an axis.",
         detail::unstack},
        {"split(ary|ary: array, /, indices_or_sections: shape, axis: int = 0) -> ndarrays",
         "So many equal parts, or the parts between the given positions.", split<true>},
        {"array_split(ary|ary: array, /, indices_or_sections: shape, axis: int = 0) -> ndarrays",
         "So many parts, of which the first may be one longer, or the parts between the given positions.",
         split<false>},
        {"hsplit(ary|ary: array, /, indices_or_sections: shape) -> ndarrays", "`split` along axis 1, or the only one.",
         split_along<detail::hsplit_axis>},
        {"vsplit(ary|ary: array, /, indices_or_sections: shape) -> ndarrays", "`split` along axis 0, of two or more.",
         split_along<detail::vsplit_axis>},
        {"dsplit(ary|ary: array, /, indices_or_sections: shape) -> ndarrays", "`split` along axis 2, of three or more.",
         split_along<detail::dsplit_axis>},
    };
}

}  // namespace lazy::registry
