#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/searching.hpp>

// NumPy's functions that rest on a sort or a search.
namespace lazy {

/// NumPy's keyword for `searchsorted`: `searchsorted(a, v, side::left, {.sorter = argsort(a)})`.
struct search_options {
    detail::designated_only tag = {};
    /// The positions from which `take` gives the array in order.
    any_array sorter = {};
};

namespace detail {

handle lexsort(std::vector<handle> keys, std::int64_t axis);
handle partition_at(handle array, const shape& kth, optional_integer axis);
handle argpartition(handle array, const shape& kth, optional_integer axis);
/// The array in the order that a search's sorter gives it.
handle ordered_by(handle array, handle sorter);
constexpr type_id sorted_complex_type(type_id id) {
    return is_complex(id) ? id : is_integer(id) && size_of(id) <= 2 ? type_id::complex64 : type_id::complex128;
}
handle sort_complex(handle array);
/// The positions that sort structs by the named fields, and then by the others.
handle argsort_by_fields(handle array, const std::vector<std::string>& names, optional_integer axis);
handle digitize(operand x, handle bins, bool right);
/// Waits for the number of NaNs, if they count as one.
unique_parts<dynamic> unique_with_parts(handle array, bool equal_nan);

}  // namespace detail

/// The positions that sort by the last key, then by the one before, and so on: `lexsort({names, surnames})`.
template <class T = detail::dynamic>
lazy_array<std::int64_t> lexsort(std::vector<lazy_array<T>> keys, std::int64_t axis = -1) {
    return {detail::unchecked, detail::lexsort(detail::moved_handles(keys), axis)};
}
/// The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort.
template <class T>
lazy_array<T> partition(lazy_array<T> array, const shape& kth, detail::optional_integer axis = -1) {
    return {detail::unchecked, detail::partition_at(std::move(array), kth, axis)};
}
/// The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not.
template <class T>
lazy_array<std::int64_t> argpartition(lazy_array<T> array, const shape& kth, detail::optional_integer axis = -1) {
    return {detail::unchecked, detail::argpartition(std::move(array), kth, axis)};
}

/// `searchsorted` in an array that is in order once a sorter has ordered it.
template <class T, detail::operand_like V>
lazy_array<std::int64_t> searchsorted(lazy_array<T> array, V&& values, side chosen, search_options options) {
    return {detail::unchecked, detail::searchsorted(detail::ordered_by(std::move(array), std::move(options.sorter)),
                                                    std::forward<V>(values), chosen, {})};
}
/// For each value, the number of its bin between rising or falling edges. With `right`, a bin holds its greater edge
/// rather than its lesser. Waits for the edges.
template <detail::operand_like X, class T>
lazy_array<std::int64_t> digitize(X&& x, lazy_array<T> bins, bool right = false) {
    return {detail::unchecked, detail::digitize(std::forward<X>(x), std::move(bins), right)};
}

/// With `equal_nan`, all NaNs count as one value, as in NumPy's `unique` with its `return_` flags.
template <class T>
unique_parts<T> unique_all(lazy_array<T> array, bool equal_nan) {
    auto [values, firsts, inverse_indices, counts] = detail::unique_with_parts(std::move(array), equal_nan);
    return {{detail::unchecked, std::move(values)}, std::move(firsts), std::move(inverse_indices), std::move(counts)};
}
/// The elements as complex numbers, sorted along the last axis by their real and then their imaginary parts.
template <class T>
lazy_array<detail::retyped_t<detail::sorted_complex_type, T>> sort_complex(lazy_array<T> array) {
    return {detail::unchecked, detail::sort_complex(std::move(array))};
}

}  // namespace lazy
