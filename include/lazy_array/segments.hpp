#pragma once

#include <utility>

#include <lazy_array/sorting.hpp>

// Work on parts of an array with one axis. Segment i runs from `starts[i]` up to `ends[i]`, and segments may come in
// any order; bad offsets throw at the call. A run is a stretch of equal neighbouring keys.
namespace lazy {
namespace detail {

handle segmented_reduce(const traced_function& combine, handle values, handle starts, handle ends, operand initial);
/// The second result is the values, if there are any.
std::pair<handle, handle> segmented_sort(handle keys, std::optional<any_array> values, handle starts, handle ends,
                                         const comparison& less, const sort_options& options);
std::pair<handle, handle> reduce_by_key(const traced_function& combine, handle keys, handle values,
                                        const comparison& equal);
std::pair<handle, handle> unique_by_key(handle keys, handle values, const comparison& equal);
handle reduceat(const traced_function& combine, handle values, handle starts, operand initial, std::int64_t axis);

}  // namespace detail

/// For each segment, the fold of its elements from `initial`, in order. Segments may overlap.
template <class T, detail::operand_like V, class F = decltype(ops::plus)>
auto segmented_reduce(lazy_array<T> values, any_array starts, any_array ends, V&& initial, const F& op = {}) {
    using R = detail::promoted_t<lazy_array<T>, V>;
    detail::operand start(std::forward<V>(initial));
    const dtype type = detail::fold_type(values, start);
    return lazy_array<R>(detail::unchecked,
                         detail::segmented_reduce(detail::trace<R, R>(op, type, type), std::move(values),
                                                  std::move(starts), std::move(ends), std::move(start)));
}
/// NumPy's `ufunc.reduceat`: along an axis, the folds from each start up to the next, or to the end. Where the next
/// is no greater, the segment is the one element. `initial` is the operator's identity.
template <class T, detail::operand_like V, class F = decltype(ops::plus)>
auto reduceat(lazy_array<T> values, any_array starts, V&& initial, const F& op = {}, std::int64_t axis = 0) {
    using R = detail::promoted_t<lazy_array<T>, V>;
    detail::operand start(std::forward<V>(initial));
    const dtype type = detail::fold_type(values, start);
    return lazy_array<R>(detail::unchecked, detail::reduceat(detail::trace<R, R>(op, type, type), std::move(values),
                                                             std::move(starts), std::move(start), axis));
}

/// Sorts each segment. Segments may not overlap, and elements outside them stay where they are.
template <class T>
lazy_array<T> segmented_sort(lazy_array<T> keys, any_array starts, any_array ends, const sort_options& options = {}) {
    return {detail::unchecked,
            detail::segmented_sort(std::move(keys), {}, std::move(starts), std::move(ends), {}, options).first};
}
template <class T, detail::sort_comparison F>
lazy_array<T> segmented_sort(lazy_array<T> keys, any_array starts, any_array ends, const F& less,
                             const sort_options& options = {}) {
    const detail::comparison traced_less = detail::trace_pair(keys, less);
    return {
        detail::unchecked,
        detail::segmented_sort(std::move(keys), {}, std::move(starts), std::move(ends), traced_less, options).first};
}
/// `segmented_sort` that moves values with the keys.
template <class K, class V>
keyed<K, V> segmented_sort_by_key(lazy_array<K> keys, lazy_array<V> values, any_array starts, any_array ends,
                                  const sort_options& options = {}) {
    return detail::as_keyed<K, V>(detail::segmented_sort(std::move(keys), any_array(std::move(values)),
                                                         std::move(starts), std::move(ends), {}, options));
}

/// For each run, its first key and the fold of its values.
template <class K, class V, class F = decltype(ops::plus)>
keyed<K, V> reduce_by_key(lazy_array<K> keys, lazy_array<V> values, const F& op = {}) {
    const detail::traced_function combine = detail::trace_pair(values, op);
    return detail::as_keyed<K, V>(detail::reduce_by_key(combine, std::move(keys), std::move(values), {}));
}
/// The same, with an operator that says whether neighbouring keys are equal.
template <class K, class V, class F, class Equal>
keyed<K, V> reduce_by_key(lazy_array<K> keys, lazy_array<V> values, const F& op, const Equal& equal) {
    const detail::traced_function combine = detail::trace_pair(values, op);
    const detail::comparison traced_equal = detail::trace_pair(keys, equal);
    return detail::as_keyed<K, V>(detail::reduce_by_key(combine, std::move(keys), std::move(values), traced_equal));
}
/// For each run, its first key and its first value.
template <class K, class V>
keyed<K, V> unique_by_key(lazy_array<K> keys, lazy_array<V> values) {
    return detail::as_keyed<K, V>(detail::unique_by_key(std::move(keys), std::move(values), {}));
}
template <class K, class V, class Equal>
keyed<K, V> unique_by_key(lazy_array<K> keys, lazy_array<V> values, const Equal& equal) {
    const detail::comparison traced_equal = detail::trace_pair(keys, equal);
    return detail::as_keyed<K, V>(detail::unique_by_key(std::move(keys), std::move(values), traced_equal));
}

}  // namespace lazy
