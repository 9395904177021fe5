#pragma once

#include <cstdint>
#include <utility>

#include <lazy_array/sorting.hpp>

// Looking values up in sorted arrays, and NumPy's set functions.
namespace lazy {

/// Where `searchsorted` puts a value among those equal to it.
enum class side { left, right };

/// What `unique_counts` gives.
template <class T>
struct counted {
    lazy_array<T> values;
    lazy_array<std::int64_t> counts;
};

/// What `unique_inverse` gives.
template <class T>
struct invertible {
    lazy_array<T> values;
    lazy_array<std::int64_t> inverse_indices;
};

/// What `unique_all` gives.
template <class T>
struct unique_parts {
    lazy_array<T> values;
    /// The row-major position at which each value first occurs.
    lazy_array<std::int64_t> indices;
    /// For each element, the position of its value; it has the array's shape.
    lazy_array<std::int64_t> inverse_indices;
    lazy_array<std::int64_t> counts;
};

namespace detail {

handle searchsorted(handle sorted, operand values, side chosen, const comparison& less);
handle isin(handle elements, operand test_elements);
handle unique(handle array, bool equal_nan);
std::pair<handle, handle> unique_counts(handle array);
unique_parts<dynamic> unique_all(handle array);

template <class T, class V, class F>
handle search_with(lazy_array<T>&& sorted, V&& values, side chosen, const F& less) {
    using R = promoted_t<lazy_array<T>, V>;
    operand wanted(std::forward<V>(values));
    const dtype type = fold_type(sorted, wanted);
    return searchsorted(std::move(sorted), std::move(wanted), chosen, trace<R, R>(less, type, type));
}

}  // namespace detail

/// For each value, where it would go in `sorted`, which has one axis. The search fuses with the work around it.
template <class T, detail::operand_like V>
lazy_array<std::int64_t> searchsorted(lazy_array<T> sorted, V&& values, side chosen = side::left) {
    return {detail::unchecked, detail::searchsorted(std::move(sorted), std::forward<V>(values), chosen, {})};
}
/// The same in an array that is sorted under a comparison.
template <class T, detail::operand_like V, class F>
lazy_array<std::int64_t> searchsorted(lazy_array<T> sorted, V&& values, side chosen, const F& less) {
    return {detail::unchecked, detail::search_with(std::move(sorted), std::forward<V>(values), chosen, less)};
}
/// For each value, how many elements come before it. A comparison may follow.
template <class T, detail::operand_like V, class... F>
lazy_array<std::int64_t> lower_bound(lazy_array<T> sorted, V&& values, const F&... less) {
    return lazy::searchsorted(std::move(sorted), std::forward<V>(values), side::left, less...);
}
/// For each value, how many elements do not come after it. A comparison may follow.
template <class T, detail::operand_like V, class... F>
lazy_array<std::int64_t> upper_bound(lazy_array<T> sorted, V&& values, const F&... less) {
    return lazy::searchsorted(std::move(sorted), std::forward<V>(values), side::right, less...);
}
/// Whether each element equals one of `test_elements`.
template <class T, detail::operand_like V>
lazy_array<bool> isin(lazy_array<T> elements, V&& test_elements) {
    return {detail::unchecked, detail::isin(std::move(elements), std::forward<V>(test_elements))};
}

/// The distinct elements, sorted. All NaNs count as one.
template <class T>
lazy_array<T> unique(lazy_array<T> array) {
    return {detail::unchecked, detail::unique(std::move(array), true)};
}
/// The distinct elements, sorted. As in NumPy, this function and those below keep every NaN.
template <class T>
lazy_array<T> unique_values(lazy_array<T> array) {
    return {detail::unchecked, detail::unique(std::move(array), false)};
}
/// The distinct elements, and how often each occurs.
template <class T>
counted<T> unique_counts(lazy_array<T> array) {
    auto [values, counts] = detail::unique_counts(std::move(array));
    return {{detail::unchecked, std::move(values)}, {detail::unchecked, std::move(counts)}};
}
/// The distinct elements, and all else that is known of them.
template <class T>
unique_parts<T> unique_all(lazy_array<T> array) {
    auto [values, indices, inverse_indices, counts] = detail::unique_all(std::move(array));
    return {{detail::unchecked, std::move(values)}, std::move(indices), std::move(inverse_indices), std::move(counts)};
}
/// The distinct elements, and the positions among them from which `take` rebuilds the array.
template <class T>
invertible<T> unique_inverse(lazy_array<T> array) {
    unique_parts<T> all = lazy::unique_all(std::move(array));
    return {std::move(all.values), std::move(all.inverse_indices)};
}

}  // namespace lazy
