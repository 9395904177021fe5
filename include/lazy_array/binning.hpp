#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/histogram.hpp>
#include <lazy_array/manipulation.hpp>

// Histograms of several variables, and NumPy's rules for the number of bins.
namespace lazy {

/// NumPy's estimators of a good width for bins; `automatic` is its 'auto'.
enum class bin_rule { automatic, doane, fd, rice, scott, sqrt, stone, sturges };

/// NumPy's keywords for `histogram2d` and `histogramdd`.
struct grid_options {
    detail::designated_only tag = {};
    /// For each variable, or once for all: a number of even bins, or their edges.
    std::vector<detail::histogram_bins> bins = {detail::histogram_bins(10)};
    /// For each variable, `{low, high}` or `none`. Without a range, the call waits for the extremes.
    std::vector<detail::histogram_range> range = {};
    /// Whether to scale the result so that its integral over the bins is 1.
    bool density = false;
    std::optional<any_array> weights = {};
};

/// What they give: an axis of counts or weights for each variable, and the edges along each.
struct gridded {
    lazy_array<double> counts;
    std::vector<any_array> edges;
};

namespace detail {

std::int64_t bins_by_rule(handle array, bin_rule rule, const histogram_range& range);
gridded histogram_of(std::vector<handle> variables, const grid_options& options);

}  // namespace detail

/// The edges that `histogram` would use.
template <class T>
auto histogram_bin_edges(lazy_array<T> array, const detail::histogram_bins& bins = 10,
                         const detail::histogram_range& range = {}) {
    return lazy::histogram(std::move(array), bins, range).edges;
}
/// The edges of as many even bins as a rule asks for. Waits for the statistics that it goes by.
template <class T>
auto histogram_bin_edges(const lazy_array<T>& array, bin_rule rule, const detail::histogram_range& range = {}) {
    return lazy::histogram_bin_edges(array, detail::bins_by_rule(array, rule, range), range);
}
/// `histogram` with such bins.
template <class T>
auto histogram(const lazy_array<T>& array, bin_rule rule, const detail::histogram_range& range = {}) {
    return lazy::histogram(array, detail::bins_by_rule(array, rule, range), range);
}

/// The joint histogram of two vectors: `histogram2d(x, y, {.bins = {20, 30}})`.
template <class T, class U>
gridded histogram2d(lazy_array<T> x, lazy_array<U> y, const grid_options& options = {}) {
    return detail::histogram_of(detail::handle_list(std::move(x), std::move(y)), options);
}
/// The joint histogram of the columns of a matrix.
template <class T>
gridded histogramdd(lazy_array<T> sample, const grid_options& options = {}) {
    if (sample.ndim() < 2) return detail::histogram_of(detail::handle_list(std::move(sample).reshape(-1)), options);
    return detail::histogram_of(detail::unstack(std::move(sample), 1), options);
}

}  // namespace lazy
