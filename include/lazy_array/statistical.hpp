#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/histogram.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/sorting.hpp>

// Statistics that are composed of reductions, scans and sorts.
namespace lazy {

/// The keywords of `ptp` and `average`. Each also takes just the axes.
struct statistic_options {
    detail::designated_only tag = {};
    axes axis = {};
    bool keepdims = false;
};

/// NumPy's keywords for `cov`.
struct cov_options {
    detail::designated_only tag = {};
    /// Whether a variable is a row of observations; otherwise it is a column.
    bool rowvar = true;
    bool bias = false;
    /// The divisor is the count minus this, which by default is 1, or 0 with `bias`.
    detail::optional_integer ddof = none;
    /// For each observation, how often it was made, and how much it is trusted. Checking them waits.
    std::optional<any_array> fweights = {};
    std::optional<any_array> aweights = {};
};

/// The keywords of `cumulative_sum` and `cumulative_prod`. Each also takes just the axis.
struct cumulative_options {
    detail::designated_only tag = {};
    /// Only a vector can do without one.
    detail::optional_integer axis = none;
    /// Whether the result starts with the sum or product of no elements.
    bool include_initial = false;
};

namespace detail {

/// The `q` of `quantile` or `percentile`, on the host.
struct quantile_points {
    std::vector<double> values;
    shape extents;
    dtype type;
    /// Whether they adapt to the elements' type, as a host number does.
    bool weak = false;
};

/// Waits for the values of an array.
quantile_points points_of(operand q);
inline quantile_points points_of(const std::vector<double>& q) { return {q, q.size(), type_id::float64, true}; }
/// The same points, given in hundredths.
quantile_points from_hundredths(quantile_points points);
handle quantile_at(handle array, const quantile_points& fractions, const quantile_options& options);
handle nanquantile_at(handle array, const quantile_points& fractions, const quantile_options& options);
handle nanmedian(handle array, const quantile_options& options);
/// The elements with `identity` in place of each NaN.
handle without_nans(handle array, scalar identity);
/// The variance around a mean that is known. With `skips_nans`, they do not count.
handle spread_around(handle array, handle mean, const reduce_options& options, bool skips_nans,
                     std::optional<dtype> type);
/// `type`, if given, is what the greatest element is converted to.
handle ptp(handle array, const axes& axis, bool keepdims, std::optional<dtype> type);
/// The mean; with `returned`, followed by the total weight under the mean's shape.
std::vector<handle> average(handle array, const axes& axis, std::optional<any_array> weights, bool returned,
                            bool keepdims);
handle cov(handle m, std::optional<any_array> y, const cov_options& options, std::optional<dtype> wanted = {});
handle corrcoef(handle x, std::optional<any_array> y, bool rowvar, std::optional<dtype> type = {});
handle histogram_density(handle counts, handle edges);
handle cumulative(op operation, handle array, const cumulative_options& options, std::optional<dtype> type);

/// Integer fractions pick the least or the greatest element, so nothing is interpolated.
template <class T, class Q>
using quantile_t = std::conditional_t<std::is_integral_v<Q>, T, common_mean_t<lazy_array<T>, lazy_array<Q>>>;
template <class... T>
using covariance_t = common_t<lazy_array<T>..., lazy_array<double>>;

}  // namespace detail

/// The greatest element minus the least.
template <class T, detail::axis_or<statistic_options> Axis = statistic_options>
lazy_array<T> ptp(lazy_array<T> array, const Axis& axis = {}) {
    const auto options = detail::options_from<statistic_options>(axis);
    return {detail::unchecked, detail::ptp(std::move(array), options.axis, options.keepdims, {})};
}

/// The mean.
template <class T, detail::axis_or<statistic_options> Axis = statistic_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> average(lazy_array<T> array, const Axis& axis = {}) {
    const auto options = detail::options_from<statistic_options>(axis);
    return {detail::unchecked,
            std::move(detail::average(std::move(array), options.axis, {}, false, options.keepdims)[0])};
}
/// The weighted mean: `average(a, none, w)`. The weights have the array's shape, or that of the given axes.
/// Waits for their total, and throws `value_error` if that is 0.
template <class T, class W, detail::axis_or<statistic_options> Axis = statistic_options>
auto average(lazy_array<T> array, const Axis& axis, lazy_array<W> weights) {
    const auto options = detail::options_from<statistic_options>(axis);
    return detail::result_as<detail::common_t<lazy_array<detail::retyped_t<detail::mean_type, T>>, lazy_array<W>>>(
        std::move(detail::average(std::move(array), options.axis, any_array(std::move(weights)), false,
                                  options.keepdims)[0]));
}

/// `quantile` at an array of fractions, whose axes come first in the result. Waits for the fractions.
template <class T, class Q, detail::axis_or<quantile_options> Axis = quantile_options>
auto quantile(lazy_array<T> array, lazy_array<Q> q, const Axis& axis = {}) {
    const auto options = detail::options_from<quantile_options>(axis);
    return detail::result_as<detail::quantile_t<T, Q>>(
        detail::quantile_at(std::move(array), detail::points_of(std::move(q)), options));
}
/// `quantile` in hundredths, at a number or an array. Throws `shape_error` over no elements.
template <class T, detail::operand_like Q, detail::axis_or<quantile_options> Axis = quantile_options>
auto percentile(lazy_array<T> array, Q&& q, const Axis& axis = {}) {
    const auto options = detail::options_from<quantile_options>(axis);
    using fractions = std::conditional_t<detail::array_like<Q>, lazy_array<detail::common_mean_t<Q>>, double>;
    return detail::result_as<detail::common_mean_t<lazy_array<T>, fractions>>(
        detail::quantile_at(std::move(array), detail::from_hundredths(detail::points_of(std::forward<Q>(q))), options));
}
/// The same at a list, which adds a first axis: `percentile(a, {25, 75})`.
template <class T, detail::axis_or<quantile_options> Axis = quantile_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> percentile(lazy_array<T> array, const std::vector<double>& q,
                                                               const Axis& axis = {}) {
    const auto options = detail::options_from<quantile_options>(axis);
    return detail::result_as<detail::retyped_t<detail::mean_type, T>>(
        detail::quantile_at(std::move(array), detail::from_hundredths(detail::points_of(q)), options));
}

/// `median`, `quantile` and `percentile` of the elements that are not NaN; NaN where there are none. `q` is a number, a
/// list or an array.
template <class T, detail::axis_or<quantile_options> Axis = quantile_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> nanmedian(lazy_array<T> array, const Axis& axis = {}) {
    return {detail::unchecked, detail::nanmedian(std::move(array), detail::options_from<quantile_options>(axis))};
}
template <class T, class Q = std::vector<double>, detail::axis_or<quantile_options> Axis = quantile_options>
auto nanquantile(lazy_array<T> array, const Q& q, const Axis& axis = {}) {
    return detail::result_as<detail::retyped_t<detail::mean_type, T>>(
        detail::nanquantile_at(std::move(array), detail::points_of(q), detail::options_from<quantile_options>(axis)));
}
template <class T, class Q = std::vector<double>, detail::axis_or<quantile_options> Axis = quantile_options>
auto nanpercentile(lazy_array<T> array, const Q& q, const Axis& axis = {}) {
    return detail::result_as<detail::retyped_t<detail::mean_type, T>>(detail::nanquantile_at(
        std::move(array), detail::from_hundredths(detail::points_of(q)), detail::options_from<quantile_options>(axis)));
}

/// The matrix of the covariances of variables, in double; for one variable, its variance.
template <class T>
auto cov(lazy_array<T> m, const cov_options& options = {}) {
    return detail::result_as<detail::covariance_t<T>>(detail::cov(std::move(m), {}, options));
}
/// The same for the variables of `m` followed by those of `y`.
template <class T, class U>
auto cov(lazy_array<T> m, lazy_array<U> y, const cov_options& options = {}) {
    return detail::result_as<detail::covariance_t<T, U>>(detail::cov(std::move(m), any_array(std::move(y)), options));
}
/// Pearson's correlation coefficients of variables, which are given as for `cov`. Only `rowvar` affects them.
template <class T>
auto corrcoef(lazy_array<T> x, const cov_options& options = {}) {
    return detail::result_as<detail::covariance_t<T>>(detail::corrcoef(std::move(x), {}, options.rowvar));
}
template <class T, class U>
auto corrcoef(lazy_array<T> x, lazy_array<U> y, const cov_options& options = {}) {
    return detail::result_as<detail::covariance_t<T, U>>(
        detail::corrcoef(std::move(x), any_array(std::move(y)), options.rowvar));
}

/// NumPy's `density=True`: a histogram's counts, scaled so that their integral over the bins is 1.
template <class C, class E>
auto histogram_density(binned<C, E> bins) {
    return detail::result_as<detail::common_t<lazy_array<C>, lazy_array<double>>>(
        detail::histogram_density(std::move(bins.counts), std::move(bins.edges)));
}

/// The array API standard's running sums. Narrow integers widen to 64 bits, unless `R` chooses the type.
template <class R = void, class T, detail::axis_or<cumulative_options> Axis = cumulative_options>
lazy_array<detail::chosen_t<R, detail::retyped_t<detail::sum_type, T>>> cumulative_sum(lazy_array<T> array,
                                                                                       const Axis& axis = {}) {
    const auto options = detail::options_from<cumulative_options>(axis);
    return {detail::unchecked, detail::cumulative(detail::op::add, std::move(array), options, detail::named_type<R>())};
}
/// The running products, likewise.
template <class R = void, class T, detail::axis_or<cumulative_options> Axis = cumulative_options>
lazy_array<detail::chosen_t<R, detail::retyped_t<detail::sum_type, T>>> cumulative_prod(lazy_array<T> array,
                                                                                        const Axis& axis = {}) {
    const auto options = detail::options_from<cumulative_options>(axis);
    return {detail::unchecked,
            detail::cumulative(detail::op::multiply, std::move(array), options, detail::named_type<R>())};
}
/// `cumsum` and `cumprod` that pass over NaNs.
template <class R = void, class T, detail::axis_or<scan_options> Axis = scan_options>
auto nancumsum(lazy_array<T> array, const Axis& axis = {}) {
    return lazy::cumsum<R>(lazy_array<T>(detail::unchecked, detail::without_nans(std::move(array), 0)), axis);
}
template <class R = void, class T, detail::axis_or<scan_options> Axis = scan_options>
auto nancumprod(lazy_array<T> array, const Axis& axis = {}) {
    return lazy::cumprod<R>(lazy_array<T>(detail::unchecked, detail::without_nans(std::move(array), 1)), axis);
}

}  // namespace lazy
