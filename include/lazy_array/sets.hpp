#pragma once

#include <cstdint>
#include <utility>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/searching.hpp>

// Arrays as sets of their elements. Each result is sorted, and its length is not known until it is asked for.
// With `assume_unique`, the caller says that neither array holds a value twice, which saves sorts.
namespace lazy {

/// What `intersection` gives.
template <class T>
struct common_values {
    lazy_array<T> values;
    /// The row-major position at which each first occurs in either array.
    lazy_array<std::int64_t> first_indices, second_indices;
};

namespace detail {

handle union1d(handle a, handle b);
handle intersect1d(handle a, handle b, bool assume_unique);
common_values<dynamic> intersection(handle a, handle b, bool assume_unique);
handle setdiff1d(handle a, handle b, bool assume_unique);
handle setxor1d(handle a, handle b, bool assume_unique);
unique_parts<dynamic> unique_along(handle array, std::int64_t axis);

template <class T, class U>
using joined_t = common_t<lazy_array<T>, lazy_array<U>>;

}  // namespace detail

/// The values that are in either array.
template <class T, class U>
lazy_array<detail::joined_t<T, U>> union1d(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::union1d(std::move(a), std::move(b))};
}
/// The values that are in both.
template <class T, class U>
lazy_array<detail::joined_t<T, U>> intersect1d(lazy_array<T> a, lazy_array<U> b, bool assume_unique = false) {
    return {detail::unchecked, detail::intersect1d(std::move(a), std::move(b), assume_unique)};
}
/// The same with their positions, as NumPy's `return_indices` gives them.
template <class T, class U>
common_values<detail::joined_t<T, U>> intersection(lazy_array<T> a, lazy_array<U> b, bool assume_unique = false) {
    auto [values, first, second] = detail::intersection(std::move(a), std::move(b), assume_unique);
    return {{detail::unchecked, std::move(values)}, std::move(first), std::move(second)};
}
/// The values of `a` that are not in `b`. With `assume_unique` they keep their order.
template <class T, class U>
lazy_array<T> setdiff1d(lazy_array<T> a, lazy_array<U> b, bool assume_unique = false) {
    return {detail::unchecked, detail::setdiff1d(std::move(a), std::move(b), assume_unique)};
}
/// The values that are in exactly one of the two.
template <class T, class U>
lazy_array<detail::joined_t<T, U>> setxor1d(lazy_array<T> a, lazy_array<U> b, bool assume_unique = false) {
    return {detail::unchecked, detail::setxor1d(std::move(a), std::move(b), assume_unique)};
}
/// NumPy's `unique(a, axis=axis)` with all its `return_` flags: the distinct slices, such as the rows for axis 0.
/// It sorts once for each element of a slice, and waits for their number.
template <class T>
unique_parts<T> unique_along(lazy_array<T> array, std::int64_t axis) {
    auto [values, firsts, inverse_indices, counts] = detail::unique_along(std::move(array), axis);
    return {{detail::unchecked, std::move(values)}, std::move(firsts), std::move(inverse_indices), std::move(counts)};
}

}  // namespace lazy
