#pragma once

#include <cstdint>
#include <string_view>

#include <lazy_array/shape.hpp>

// Checks and arithmetic on shapes. `name` is the operation that an error message starts with.
namespace lazy::detail {

/// A set of axes or loops, one bit each.
using axis_set = std::uint64_t;

constexpr axis_set axis_bit(std::size_t axis) { return axis_set{1} << axis; }
constexpr bool contains(axis_set set, std::size_t axis) { return (set >> axis & 1) != 0; }

/// Rounds a quotient of non-negative numbers up.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) { return count / size + (count % size != 0); }

/// Throws `shape_error` for a negative extent, too many axes, or more bytes than 63 bits count.
void check_shape(std::string_view name, const shape& extents, std::size_t itemsize);
/// `extents` with a -1, if it has one, worked out so that it holds `elements`. Throws if it cannot hold them.
shape complete_shape(std::string_view name, shape extents, std::int64_t elements);
/// Widens `result` so that `other` broadcasts to it too.
void broadcast_into(std::string_view name, shape& result, const shape& other);
/// Whether `from` broadcasts to exactly `to`.
bool broadcasts_to(const shape& from, const shape& to);
/// The byte strides of elements that lie without gaps.
shape dense_strides(const shape& extents, std::size_t itemsize, order layout = order::row_major);

/// An axis counted from the front. Throws `shape_error` if there is none such.
std::size_t normalize_axis(std::string_view name, std::int64_t axis, std::size_t rank);
/// The axes as a set. Throws `shape_error` for one that is repeated or out of range.
axis_set normalize_axes(std::string_view name, const axes& chosen, std::size_t rank);
/// The extents of the axes in `set`.
shape extents_in(const shape& extents, axis_set set);

}  // namespace lazy::detail
