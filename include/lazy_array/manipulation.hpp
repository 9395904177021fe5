#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>

// The same elements in another arrangement. None of these copies or runs anything.
namespace lazy {

/// `meshgrid`'s order of the first two axes: `xy` swaps them, as plots do, and `ij` keeps them.
enum class indexing { xy, ij };

namespace detail {

handle matrix_transpose(handle array);
handle squeeze(handle array, const axes& axis);
handle expand_dims(handle array, const axes& axis);
handle moveaxis(handle array, const axes& source, const axes& destination);
handle swapaxes(handle array, std::int64_t first, std::int64_t second);
handle flip(handle array, const axes& axis);
handle broadcast_to(handle array, const shape& extents);
handle diagonal(handle array, std::int64_t offset, std::int64_t first, std::int64_t second);
handle sliding_window_view(handle array, const shape& window, const axes& axis);
handle as_strided(handle array, const shape& extents, const shape& strides);
std::vector<handle> broadcast_arrays(std::vector<handle> arrays);
std::vector<handle> meshgrid(std::vector<handle> arrays, indexing layout, bool sparse);
/// With `equal`, the count must divide the extent.
std::vector<handle> split_into(handle array, std::int64_t count, std::int64_t axis, bool equal);
std::vector<handle> split_at(handle array, const shape& positions, std::int64_t axis);
std::vector<handle> unstack(handle array, std::int64_t axis);

template <class... A>
std::vector<handle> handle_list(A&&... arrays) {
    std::vector<handle> list;
    (list.push_back(std::forward<A>(arrays)), ...);
    return list;
}

template <class T>
std::vector<lazy_array<T>> typed_list(std::vector<handle> list) {
    std::vector<lazy_array<T>> arrays;
    arrays.reserve(list.size());
    for (handle& each : list) arrays.emplace_back(unchecked, std::move(each));
    return arrays;
}

template <class... T>
std::tuple<lazy_array<T>...> typed_tuple(std::vector<handle> list) {
    auto next = list.begin();
    return {lazy_array<T>(unchecked, std::move(*next++))...};
}

}  // namespace detail

/// The same elements in row-major order under another shape, in which one extent may be -1.
template <class T>
lazy_array<T> reshape(lazy_array<T> array, const shape& extents) {
    return std::move(array).reshape(extents);
}
/// The elements in row-major order, along one axis.
template <class T>
lazy_array<T> ravel(lazy_array<T> array) {
    return std::move(array).reshape(-1);
}
/// The axes in the given order, or reversed.
template <class T>
lazy_array<T> transpose(lazy_array<T> array, const axes& permutation = {}) {
    return std::move(array).transpose(permutation);
}
template <class T>
lazy_array<T> permute_dims(lazy_array<T> array, const axes& permutation = {}) {
    return std::move(array).transpose(permutation);
}
/// Swaps the last two axes.
template <class T>
lazy_array<T> matrix_transpose(lazy_array<T> array) {
    return {detail::unchecked, detail::matrix_transpose(std::move(array))};
}
/// Drops the given axes, which have extent 1, or else all that have.
template <class T>
lazy_array<T> squeeze(lazy_array<T> array, const axes& axis = {}) {
    return {detail::unchecked, detail::squeeze(std::move(array), axis)};
}
/// Adds axes of extent 1 at the given places in the result.
template <class T>
lazy_array<T> expand_dims(lazy_array<T> array, const axes& axis) {
    return {detail::unchecked, detail::expand_dims(std::move(array), axis)};
}
/// Moves axes to new places; the others keep their order.
template <class T>
lazy_array<T> moveaxis(lazy_array<T> array, const axes& source, const axes& destination) {
    return {detail::unchecked, detail::moveaxis(std::move(array), source, destination)};
}
/// Exchanges two axes.
template <class T>
lazy_array<T> swapaxes(lazy_array<T> array, std::int64_t axis1, std::int64_t axis2) {
    return {detail::unchecked, detail::swapaxes(std::move(array), axis1, axis2)};
}
/// Reverses the given axes, or all.
template <class T>
lazy_array<T> flip(lazy_array<T> array, const axes& axis = {}) {
    return {detail::unchecked, detail::flip(std::move(array), axis)};
}
/// The array repeated to a shape that it broadcasts to.
template <class T>
lazy_array<T> broadcast_to(lazy_array<T> array, const shape& extents) {
    return {detail::unchecked, detail::broadcast_to(std::move(array), extents)};
}
/// The arrays under their common shape, as a tuple.
template <class... T>
std::tuple<lazy_array<T>...> broadcast_arrays(lazy_array<T>... arrays) {
    return detail::typed_tuple<T...>(detail::broadcast_arrays(detail::handle_list(std::move(arrays)...)));
}
/// Coordinate grids from coordinate vectors: `auto [x, y] = meshgrid(xs, ys)`. The order is `xy` unless one is given.
template <class... T>
std::tuple<lazy_array<T>...> meshgrid(indexing layout, lazy_array<T>... arrays) {
    return detail::typed_tuple<T...>(detail::meshgrid(detail::handle_list(std::move(arrays)...), layout, false));
}
template <class... T>
std::tuple<lazy_array<T>...> meshgrid(lazy_array<T>... arrays) {
    return meshgrid(indexing::xy, std::move(arrays)...);
}
/// The diagonal `offset` places above the main one of two axes, as a new last axis in their place.
template <class T>
lazy_array<T> diagonal(lazy_array<T> array, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1) {
    return {detail::unchecked, detail::diagonal(std::move(array), offset, axis1, axis2)};
}
/// Every window of the given extents over the given axes, or all. The window's axes come last.
template <class T>
lazy_array<T> sliding_window_view(lazy_array<T> array, const shape& window, const axes& axis = {}) {
    return {detail::unchecked, detail::sliding_window_view(std::move(array), window, axis)};
}
/// The array's memory, as `array.strides()` describes it, under other extents and byte strides.
/// Throws `index_error` if an element would lie outside it.
template <class T>
lazy_array<T> as_strided(lazy_array<T> array, const shape& extents, const shape& strides) {
    return {detail::unchecked, detail::as_strided(std::move(array), extents, strides)};
}

/// `count` equal parts, or the parts between the given positions: `split(a, 3)`, `split(a, {2, 5})`.
template <class T, std::integral I>
std::vector<lazy_array<T>> split(lazy_array<T> array, I count, std::int64_t axis = 0) {
    return detail::typed_list<T>(detail::split_into(std::move(array), detail::integer(count).value, axis, true));
}
template <class T>
std::vector<lazy_array<T>> split(lazy_array<T> array, const shape& positions, std::int64_t axis = 0) {
    return detail::typed_list<T>(detail::split_at(std::move(array), positions, axis));
}
/// As `split`, but the count need not divide the extent: the first parts are then one longer.
template <class T, std::integral I>
std::vector<lazy_array<T>> array_split(lazy_array<T> array, I count, std::int64_t axis = 0) {
    return detail::typed_list<T>(detail::split_into(std::move(array), detail::integer(count).value, axis, false));
}
template <class T>
std::vector<lazy_array<T>> array_split(lazy_array<T> array, const shape& positions, std::int64_t axis = 0) {
    return split(std::move(array), positions, axis);
}
/// The array at each position along an axis.
template <class T>
std::vector<lazy_array<T>> unstack(lazy_array<T> array, std::int64_t axis = 0) {
    return detail::typed_list<T>(detail::unstack(std::move(array), axis));
}

}  // namespace lazy
