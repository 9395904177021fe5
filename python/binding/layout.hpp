#pragma once

#include <cstdint>
#include <optional>

#include <lazy_array/detail/access.hpp>

// Where NumPy would keep an array's elements. The engine is free to hold them otherwise, or not at all, so this is
// arithmetic alone. It decides what is a view and what a copy, and an export is given this form.
namespace lazy::python {

/// Axes from the one with the largest stride to the one with the smallest. Empty stands for row-major order.
using axis_order = shape;

/// Elements that are evenly spaced along each axis. Strides are in bytes.
struct spacing {
    shape extents;
    shape strides;
    std::int64_t itemsize = 0;
};

/// An array's place in the memory of its base.
struct layout : spacing {
    dtype type;
    /// Of the first element. It is not known once an index that the device holds has picked the part.
    std::optional<std::int64_t> offset;
};

/// The bytes of one element: NumPy's, except that a vector of three takes the room of four.
std::int64_t numpy_itemsize(dtype type);
/// Whether the device holds a struct's fields elsewhere than NumPy does.
bool is_packed(dtype type);
/// The layout of a new array.
layout dense_layout(dtype type, const shape& extents, const axis_order& order);
/// The layout of the part that a valid step leads to. An array in an index stands for one position, and a reshape must
/// be one that `reshaped_strides` allows, with no extent of -1.
layout part_of(const layout& whole, const detail::access_step& step);
/// The strides under which the same memory has other extents, read in row-major order; nothing if it takes a copy.
std::optional<shape> reshaped_strides(const spacing& array, const shape& extents);
/// NumPy's flags `C_CONTIGUOUS` and `F_CONTIGUOUS`.
bool is_contiguous(const spacing& array, order direction);
/// The order of the axes in memory. Those with equal strides keep theirs.
axis_order order_by_stride(const spacing& array);

/// From the first byte of the lowest element to the end of the highest, counted from the first element.
struct byte_range {
    __int128_t start;
    __int128_t end;
};
byte_range reach_of(const spacing& array);

/// The step from `whole`, whose elements do not overlap, to `part`, which lies in the same memory. Nothing if `part`
/// meets anything but its elements, or would carry from one of its axes into the next.
std::optional<detail::map_step> step_between(const layout& whole, const layout& part);

}  // namespace lazy::python
