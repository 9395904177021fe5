#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/creation.hpp>

// Counting elements by bin. Elements outside the bins, and NaNs, are not counted. Weighted sums are the same each run.
namespace lazy {

/// What `histogram` gives: for each bin its count or its weight, and the edges of the bins.
template <class C, class E>
struct binned {
    lazy_array<C> counts;
    lazy_array<E> edges;
};

namespace detail {

/// Waits for the exact values of a real array with one axis.
std::vector<scalar> numbers_of(handle array);

/// A number of even bins, or their edges.
struct histogram_bins {
    template <std::integral I>
    histogram_bins(I number) : count(integer(number).value) {}
    histogram_bins(std::initializer_list<scalar> list);
    template <std::convertible_to<scalar> T>
    histogram_bins(const std::vector<T>& list) : edges(std::vector<scalar>(list.begin(), list.end())) {}
    template <class T>
    histogram_bins(const lazy_array<T>& array) : edges(numbers_of(array)) {}

    std::int64_t count = 0;
    std::optional<std::vector<scalar>> edges;
};

/// `{low, high}`, or `none` for the least and the greatest element.
struct histogram_range {
    histogram_range(none_t /*unused*/ = none) {}
    histogram_range(scalar low, scalar high) : bounds(std::pair(low, high)) {}
    template <class A, class B>
    histogram_range(std::pair<A, B> both) : histogram_range(both.first, both.second) {}

    std::optional<std::pair<scalar, scalar>> bounds;
};

std::pair<handle, handle> histogram(handle array, const histogram_bins& bins, const histogram_range& range,
                                    std::optional<any_array> weights);
handle histogram_even(handle array, std::int64_t bins, double low, double high);
handle bincount(handle array, std::optional<any_array> weights, std::int64_t minlength);

}  // namespace detail

/// NumPy's histogram: each bin holds its left edge, and the last its right edge too. Without a range, or with edges
/// in an array, the call waits for the device.
template <class T>
binned<std::int64_t, detail::retyped_t<detail::mean_type, T>> histogram(lazy_array<T> array,
                                                                        const detail::histogram_bins& bins = 10,
                                                                        const detail::histogram_range& range = {}) {
    auto [counts, edges] = detail::histogram(std::move(array), bins, range, {});
    return {{detail::unchecked, std::move(counts)}, {detail::unchecked, std::move(edges)}};
}
/// The same, with each element counting as its weight.
template <class T, class W>
binned<W, detail::retyped_t<detail::mean_type, T>> histogram(lazy_array<T> array, const detail::histogram_bins& bins,
                                                             const detail::histogram_range& range,
                                                             lazy_array<W> weights) {
    auto [counts, edges] = detail::histogram(std::move(array), bins, range, any_array(std::move(weights)));
    return {{detail::unchecked, std::move(counts)}, {detail::unchecked, std::move(edges)}};
}
/// Edges that are given as an array come back in their own type.
template <class T, class E>
binned<std::int64_t, E> histogram(lazy_array<T> array, lazy_array<E> edges, const detail::histogram_range& range = {}) {
    return {lazy::histogram(std::move(array), detail::histogram_bins(edges), range).counts, std::move(edges)};
}
template <class T, class E, class W>
binned<W, E> histogram(lazy_array<T> array, lazy_array<E> edges, const detail::histogram_range& range,
                       lazy_array<W> weights) {
    return {lazy::histogram(std::move(array), detail::histogram_bins(edges), range, std::move(weights)).counts,
            std::move(edges)};
}
/// The counts in `bins` even bins from `low` up to `high`, which is excluded.
template <class T>
lazy_array<std::int64_t> histogram_even(lazy_array<T> array, detail::integer bins, scalar low, scalar high) {
    return {detail::unchecked, detail::histogram_even(std::move(array), bins.value, low.real(), high.real())};
}
/// How often each integer from 0 to the greatest occurs, in at least `minlength` counts. Waits for the greatest.
template <class T>
lazy_array<std::int64_t> bincount(lazy_array<T> array, none_t /*weights*/ = none, detail::integer minlength = 0) {
    return {detail::unchecked, detail::bincount(std::move(array), {}, minlength.value)};
}
/// The same, with each element counting as its weight.
template <class T, class W>
lazy_array<double> bincount(lazy_array<T> array, lazy_array<W> weights, detail::integer minlength = 0) {
    return {detail::unchecked, detail::bincount(std::move(array), any_array(std::move(weights)), minlength.value)};
}

}  // namespace lazy
