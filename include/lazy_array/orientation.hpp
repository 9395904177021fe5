#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <lazy_array/manipulation.hpp>

// NumPy's rearrangements that speak of rows and columns rather than of axes. None of these copies or runs anything.
namespace lazy {
namespace detail {

/// Adds axes of extent 1 in front, until there are `rank`.
handle at_least(handle array, int rank);
/// NumPy's `atleast_3d`.
handle with_depth(handle array);
handle rollaxis(handle array, std::int64_t axis, std::int64_t start);
handle rot90(handle array, std::int64_t k, const shape& plane);
/// The axis that `hsplit`, `vsplit` or `dsplit` cuts. Each throws if the array has too few.
std::int64_t hsplit_axis(const handle& array);
std::int64_t vsplit_axis(const handle& array);
std::int64_t dsplit_axis(const handle& array);

}  // namespace detail

/// The array, with an axis added if it has none.
template <class T>
lazy_array<T> atleast_1d(lazy_array<T> array) {
    return {detail::unchecked, detail::at_least(std::move(array), 1)};
}
/// The array, with axes added in front until it has two.
template <class T>
lazy_array<T> atleast_2d(lazy_array<T> array) {
    return {detail::unchecked, detail::at_least(std::move(array), 2)};
}
/// The array with three axes or more: a vector lies along axis 1, and a matrix is one layer.
template <class T>
lazy_array<T> atleast_3d(lazy_array<T> array) {
    return {detail::unchecked, detail::with_depth(std::move(array))};
}
/// Moves an axis to before the one that is at `start` now.
template <class T>
lazy_array<T> rollaxis(lazy_array<T> array, std::int64_t axis, std::int64_t start = 0) {
    return {detail::unchecked, detail::rollaxis(std::move(array), axis, start)};
}
/// Reverses the first axis.
template <class T>
lazy_array<T> flipud(lazy_array<T> array) {
    return lazy::flip(std::move(array), 0);
}
/// Reverses the second axis.
template <class T>
lazy_array<T> fliplr(lazy_array<T> array) {
    return lazy::flip(std::move(array), 1);
}
/// Turns by `k` right angles, from the first of two axes toward the second.
template <class T>
lazy_array<T> rot90(lazy_array<T> array, std::int64_t k = 1, const shape& plane = {0, 1}) {
    return {detail::unchecked, detail::rot90(std::move(array), k, plane)};
}
/// `split` along axis 1, or the only one, into a count of parts or at positions.
template <class T, class Sections = shape>
std::vector<lazy_array<T>> hsplit(lazy_array<T> array, const Sections& sections) {
    const std::int64_t axis = detail::hsplit_axis(array);
    return lazy::split(std::move(array), sections, axis);
}
/// `split` along axis 0, of two or more.
template <class T, class Sections = shape>
std::vector<lazy_array<T>> vsplit(lazy_array<T> array, const Sections& sections) {
    const std::int64_t axis = detail::vsplit_axis(array);
    return lazy::split(std::move(array), sections, axis);
}
/// `split` along axis 2, of three or more.
template <class T, class Sections = shape>
std::vector<lazy_array<T>> dsplit(lazy_array<T> array, const Sections& sections) {
    const std::int64_t axis = detail::dsplit_axis(array);
    return lazy::split(std::move(array), sections, axis);
}

}  // namespace lazy
