#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/detail/axis_options.hpp>
#include <lazy_array/operators.hpp>

// Sorts are stable in both directions, and put NaNs last. Complex numbers, vectors and structs compare field by field;
// a complex number with a NaN comes after all that have none. Each function takes options, or just the axis.
namespace lazy {

/// The keywords of a sort: `sort(a, {.axis = 0, .descending = true})`.
struct sort_options {
    detail::designated_only tag = {};
    /// With `none`, the result has one axis.
    detail::optional_integer axis = -1;
    bool descending = false;
    /// Only the key's bits from `begin_bit` up to `end_bit` count, which saves passes.
    int begin_bit = 0;
    std::optional<int> end_bit = {};
};

/// The keywords of `top_k`.
struct top_k_options {
    detail::designated_only tag = {};
    detail::optional_integer axis = -1;
    /// Otherwise the smallest are taken.
    bool largest = true;
};

/// NumPy's ways to take a quantile from the two elements beside it. The first nine are Hyndman and Fan's, in order.
enum class quantile_method {
    inverted_cdf,
    averaged_inverted_cdf,
    closest_observation,
    interpolated_inverted_cdf,
    hazen,
    weibull,
    linear,
    median_unbiased,
    normal_unbiased,
    lower,
    higher,
    midpoint,
    nearest,
};

/// The keywords of `median` and `quantile`. A median has no method and no weights.
struct quantile_options {
    detail::designated_only tag = {};
    axes axis = {};
    bool keepdims = false;
    quantile_method method = quantile_method::linear;
    /// Only for `inverted_cdf`. They have the array's shape, or that of the given axes. Checking them waits.
    std::optional<any_array> weights = {};
};

/// Keys, and the value that goes with each.
template <class K, class V>
struct keyed {
    lazy_array<K> keys;
    lazy_array<V> values;
};

/// Elements, and where each stood.
template <class T>
struct indexed {
    lazy_array<T> values;
    lazy_array<std::int64_t> indices;
};

namespace detail {

/// The user's comparison, if there is one.
using comparison = std::optional<traced_function>;

template <class F>
concept sort_comparison = !axis_or<F, sort_options>;

template <class T, class F>
traced_function trace_pair(const lazy_array<T>& array, const F& function) {
    return trace<T, T>(function, array.dtype(), array.dtype());
}

template <class K, class V>
keyed<K, V> as_keyed(std::pair<handle, handle> both) {
    return {{unchecked, std::move(both.first)}, {unchecked, std::move(both.second)}};
}

handle sort(handle array, const comparison& less, const sort_options& options);
handle argsort(handle array, const comparison& less, const sort_options& options);
std::pair<handle, handle> sort_by_key(handle keys, handle values, const comparison& less, const sort_options& options);
std::pair<handle, handle> top_k(handle array, std::int64_t k, const top_k_options& options);
handle median(handle array, const quantile_options& options);
/// With `is_single`, the result has no axis for the fractions. Given their type, they are not weak.
handle quantile(handle array, const std::vector<double>& fractions, bool is_single, const quantile_options& options,
                std::optional<dtype> fraction_type = {});
/// The same by any method, as the type that interpolation gives.
handle quantile_by_method(handle array, const std::vector<double>& fractions, bool is_single,
                          const quantile_options& options);

}  // namespace detail

/// The elements in order along an axis.
template <class T, detail::axis_or<sort_options> Axis = sort_options>
lazy_array<T> sort(lazy_array<T> array, const Axis& axis = {}) {
    return {detail::unchecked, detail::sort(std::move(array), {}, detail::options_from<sort_options>(axis))};
}
/// The same under a comparison. One that is no ordering gives the elements in some order.
template <class T, detail::sort_comparison F, detail::axis_or<sort_options> Axis = sort_options>
lazy_array<T> sort(lazy_array<T> array, const F& less, const Axis& axis = {}) {
    const detail::comparison traced_less = detail::trace_pair(array, less);
    return {detail::unchecked, detail::sort(std::move(array), traced_less, detail::options_from<sort_options>(axis))};
}

/// The positions along the axis from which `sort` takes its elements.
template <class T, detail::axis_or<sort_options> Axis = sort_options>
lazy_array<std::int64_t> argsort(lazy_array<T> array, const Axis& axis = {}) {
    return {detail::unchecked, detail::argsort(std::move(array), {}, detail::options_from<sort_options>(axis))};
}
template <class T, detail::sort_comparison F, detail::axis_or<sort_options> Axis = sort_options>
lazy_array<std::int64_t> argsort(lazy_array<T> array, const F& less, const Axis& axis = {}) {
    const detail::comparison traced_less = detail::trace_pair(array, less);
    return {detail::unchecked,
            detail::argsort(std::move(array), traced_less, detail::options_from<sort_options>(axis))};
}

/// Sorts the keys, and moves the values with them. Keys with one axis can also order one axis of values that have
/// more: `sort_by_key(m(0), m)` orders the columns of `m` by its first row.
template <class K, class V, detail::axis_or<sort_options> Axis = sort_options>
keyed<K, V> sort_by_key(lazy_array<K> keys, lazy_array<V> values, const Axis& axis = {}) {
    return detail::as_keyed<K, V>(
        detail::sort_by_key(std::move(keys), std::move(values), {}, detail::options_from<sort_options>(axis)));
}
template <class K, class V, detail::sort_comparison F, detail::axis_or<sort_options> Axis = sort_options>
keyed<K, V> sort_by_key(lazy_array<K> keys, lazy_array<V> values, const F& less, const Axis& axis = {}) {
    const detail::comparison traced_less = detail::trace_pair(keys, less);
    return detail::as_keyed<K, V>(
        detail::sort_by_key(std::move(keys), std::move(values), traced_less, detail::options_from<sort_options>(axis)));
}

/// The `k` largest elements along an axis, the largest first. Ties go to the first position; NaNs are taken last.
template <class T, detail::axis_or<top_k_options> Axis = top_k_options>
indexed<T> top_k(lazy_array<T> array, detail::integer k, const Axis& axis = {}) {
    auto [values, indices] = detail::top_k(std::move(array), k.value, detail::options_from<top_k_options>(axis));
    return {{detail::unchecked, std::move(values)}, {detail::unchecked, std::move(indices)}};
}

/// The middle element, or the mean of the middle two; NaN if there is one. Integers give double.
template <class T, detail::axis_or<quantile_options> Axis = quantile_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> median(lazy_array<T> array, const Axis& axis = {}) {
    return {detail::unchecked, detail::median(std::move(array), detail::options_from<quantile_options>(axis))};
}
/// The value below which the fraction `q` of the elements lie. A list adds a first axis.
template <class T, class Q, detail::axis_or<quantile_options> Axis = quantile_options>
requires std::is_arithmetic_v<Q> lazy_array<detail::retyped_t<detail::mean_type, T>> quantile(lazy_array<T> array, Q q,
                                                                                              const Axis& axis = {}) {
    return {detail::unchecked, detail::quantile_by_method(std::move(array), {static_cast<double>(q)}, true,
                                                          detail::options_from<quantile_options>(axis))};
}
template <class T, detail::axis_or<quantile_options> Axis = quantile_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> quantile(lazy_array<T> array, const std::vector<double>& q,
                                                             const Axis& axis = {}) {
    return {detail::unchecked,
            detail::quantile_by_method(std::move(array), q, false, detail::options_from<quantile_options>(axis))};
}

}  // namespace lazy
