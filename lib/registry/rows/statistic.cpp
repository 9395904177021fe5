#include <cmath>

#include <fmt/format.h>
#include <lazy_array/statistical.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

handle ptp(handle array, const axes& axis, bool keepdims, const optional_array& out) {
    return detail::ptp(std::move(array), axis, keepdims, out ? optional_type(out->dtype()) : std::nullopt);
}

outcome weighted_average(handle array, const axes& axis, optional_array weights, bool returned, bool keepdims) {
    return one_or_tuple(detail::average(std::move(array), axis, std::move(weights), returned, keepdims));
}

template <auto Function>
outcome median(handle array, const axes& axis, bool /*overwrite_input*/, bool keepdims) {
    return as_ndarray(Function(std::move(array), {.axis = axis, .keepdims = keepdims}), keepdims);
}

template <auto Function, bool InHundredths>
outcome order_statistic(handle array, const host_numbers& q, const axes& axis, bool /*overwrite_input*/,
                        quantile_method method, bool keepdims, optional_array weights) {
    detail::quantile_points points{{}, q.extents, q.type ? *q.type : q.numbers.front().id(), !q.type};
    if (detail::is_complex(points.type.id())) throw type_error("quantile: q holds real numbers, not complex ones");
    for (const scalar& each : q.numbers) points.values.push_back(each.real());
    if (InHundredths) points = detail::from_hundredths(std::move(points));
    const quantile_options options{.axis = axis, .keepdims = keepdims, .method = method, .weights = std::move(weights)};
    return as_ndarray(Function(std::move(array), points, options), keepdims);
}

handle cov(handle m, optional_array y, bool rowvar, bool bias, std::optional<double> ddof, optional_array fweights,
           optional_array aweights, optional_type type) {
    constexpr double most = 0x1p62;
    if (ddof && !(std::trunc(*ddof) == *ddof && std::abs(*ddof) < most))
        throw value_error(fmt::format("cov: ddof is a count, not {}", *ddof));
    const optional_integer lost = ddof ? optional_integer(static_cast<int64_t>(*ddof)) : none;
    return detail::cov(std::move(m), std::move(y),
                       {.rowvar = rowvar,
                        .bias = bias,
                        .ddof = lost,
                        .fweights = std::move(fweights),
                        .aweights = std::move(aweights)},
                       type);
}

#define LAZY_ARRAY_ALONG "axis: axes = None, out: out = None, overwrite_input: bool = False, "
#define LAZY_ARRAY_MEDIAN "(a: array, " LAZY_ARRAY_ALONG "keepdims: bool = False) -> array"
#define LAZY_ARRAY_QUANTILE                                                                                        \
    "(a: array, q: numbers, " LAZY_ARRAY_ALONG                                                                     \
    "method: 'inverted_cdf'|'averaged_inverted_cdf'|'closest_observation'|"                                        \
    "'interpolated_inverted_cdf'|'hazen'|'weibull'|'linear'|'median_unbiased'|'normal_unbiased'|'lower'|'higher'|" \
    "'midpoint'|'nearest' = 'linear', keepdims: bool = False, *, weights: array = None) -> array"

}  // namespace

std::vector<row> statistic_rows() {
    return {
        {"ptp(a: array, axis: axes = None, out: out = None, keepdims: bool = False) -> array",
         "The greatest element minus the least.", ptp},
        {"average(a: array, axis: axes = None, weights: array = None, returned: bool = False, *, "
         "keepdims: bool = False) -> array, or arrays by returned",
         "The weighted mean, and with `returned` the total weight too. The weights have the array's shape, or that of "
         "the given axes. Waits to see that their total is not 0.",
         weighted_average},
        {"median" LAZY_ARRAY_MEDIAN, "The middle element, or the mean of the middle two; NaN if there is one.",
         median<detail::median>},
        {"quantile" LAZY_ARRAY_QUANTILE,
         "The value below which the fraction `q` of the elements lie. The axes of `q` come first. As in arithmetic, "
         "only "
         "a plain number adapts to the elements' type. Only the method 'inverted_cdf' takes weights.",
         order_statistic<detail::quantile_at, false>},
        {"percentile" LAZY_ARRAY_QUANTILE, "`quantile`, in hundredths.", order_statistic<detail::quantile_at, true>},
        {"nanmedian" LAZY_ARRAY_MEDIAN, "`median` of the elements that are not NaN.", median<detail::nanmedian>},
        {"nanquantile" LAZY_ARRAY_QUANTILE, "`quantile` of the elements that are not NaN.",
         order_statistic<detail::nanquantile_at, false>},
        {"nanpercentile" LAZY_ARRAY_QUANTILE, "`percentile` of the elements that are not NaN.",
         order_statistic<detail::nanquantile_at, true>},
        {"cov(m: array, y: array = None, rowvar: bool = True, bias: bool = False, ddof: float = None, "
         "fweights: array = None, aweights: array = None, *, dtype: dtype = None) -> ndarray",
         "The covariances of variables, each a row of observations, or a column unless `rowvar` is set. The divisor is "
         "the count minus `ddof`, which by default is 1, or 0 with `bias`. The weights say how often each observation "
         "was made, and how much it is trusted.",
         cov},
        {"corrcoef(x: array, y: array = None, rowvar: bool = True, *, dtype: dtype = None) -> array",
         "Pearson's correlation coefficients of variables, which are given as for `cov`.", detail::corrcoef},
    };
}

}  // namespace lazy::registry
