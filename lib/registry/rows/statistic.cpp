#include <cmath>

#include <fmt/format.h>
#include <lazy_array/memory.hpp>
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

outcome median(handle array, const axes& axis, bool keepdims) {
    return as_ndarray(detail::median(std::move(array), {.axis = axis, .keepdims = keepdims}), keepdims);
}

/// `quantile` or `percentile`.
template <auto Function>
outcome order_statistic(handle array, const host_numbers& q, const axes& axis, const value& /*method*/, bool keepdims) {
    detail::quantile_points points{{}, q.extents, q.type ? *q.type : q.numbers.front().id(), !q.type};
    if (detail::is_complex(points.type.id())) throw type_error("quantile: q holds real numbers, not complex ones");
    for (const scalar& each : q.numbers) points.values.push_back(each.real());
    return as_ndarray(Function(std::move(array), std::move(points), axis, keepdims), keepdims);
}

handle cov(handle m, optional_array y, bool rowvar, bool bias, std::optional<double> ddof) {
    constexpr double most = 0x1p62;
    if (ddof && !(std::trunc(*ddof) == *ddof && std::abs(*ddof) < most))
        throw value_error(fmt::format("cov: ddof is a count, not {}", *ddof));
    const optional_integer lost = ddof ? optional_integer(static_cast<int64_t>(*ddof)) : none;
    return detail::cov(std::move(m), std::move(y), {.rowvar = rowvar, .bias = bias, .ddof = lost});
}

/// The two ends of a range. Those that are not plain numbers count in the type of float elements, and so of the edges.
detail::histogram_range range_for(handle& array, const value& range) {
    if (range.is_none()) return none;
    std::vector<scalar> ends;
    const auto* const list = range.as<sequence>();
    for (const value& each : list != nullptr ? std::span(*list->items) : std::span(&range, 1)) {
        const host_numbers given = to_host_numbers(each);
        ends.insert(ends.end(), given.numbers.begin(), given.numbers.end());
        if (const dtype type = array.dtype(); given.type && detail::is_floating(type.id()))
            array = detail::astype(std::move(array), promote_types(type, *given.type));
    }
    if (ends.size() != 2) throw value_error("histogram: the range is two numbers");
    return {ends[0], ends[1]};
}

std::pair<handle, handle> counts_and_edges(handle array, const host_numbers& bins, const value& range,
                                           optional_array weights) {
    if (bins.extents.size() > 1)
        throw shape_error(fmt::format("histogram: the edges have one axis, not shape {}", to_string(bins.extents)));
    if (bins.extents.empty()) {
        const detail::histogram_range ends = range_for(array, range);
        return detail::histogram(std::move(array), to_integer(make_number(bins.numbers[0])), ends, std::move(weights));
    }
    // The edges come back in the type that they were given in.
    const any_array counts = untyped(detail::histogram(std::move(array), bins.numbers, none, std::move(weights)).first);
    const any_array edges = to_array(bins);
    return {counts, device_of(edges) == device_of(counts) ? edges : edges.to(device_of(counts))};
}

outcome histogram(handle array, const host_numbers& bins, const value& range, std::optional<bool> density,
                  optional_array weights) {
    auto [counts, edges] = counts_and_edges(std::move(array), bins, range, std::move(weights));
    if (density.value_or(false)) counts = detail::histogram_density(std::move(counts), edges);
    return std::pair(std::move(counts), std::move(edges));
}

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
        {"median(a: array, axis: axes = None, *, keepdims: bool = False) -> array",
         "The middle element, or the mean of the middle two; NaN if there is one.", median},
        {"quantile(a: array, q: numbers, axis: axes = None, *, method: 'linear' = 'linear', "
         "keepdims: bool = False) -> array",
         "The value below which the fraction `q` of the elements lie, interpolated linearly. The axes of `q` come "
         "first. As in arithmetic, only a plain number adapts to the elements' type.",
         order_statistic<detail::quantile_at>},
        {"percentile(a: array, q: numbers, axis: axes = None, *, method: 'linear' = 'linear', "
         "keepdims: bool = False) -> array",
         "`quantile`, in hundredths.", order_statistic<detail::percentile>},
        {"cov(m: array, y: array = None, rowvar: bool = True, bias: bool = False, ddof: float = None) -> ndarray",
         "The covariances of variables, each a row of observations, or a column unless `rowvar` is set. The divisor is "
         "the count minus `ddof`, which by default is 1, or 0 with `bias`.",
         cov},
        {"corrcoef(x: array, y: array = None, rowvar: bool = True) -> array",
         "Pearson's correlation coefficients of variables, which are given as for `cov`.", detail::corrcoef},
        {"histogram(a: array, bins: numbers = 10, range: bounds = None, density: bool = None, weights: array = None)"
         " -> arrays",
         "The count or weight in each bin, and the edges. A bin holds its left edge, and the last its right one too. "
         "With `density`, the integral over the bins is 1.",
         histogram},
        {"histogram_even(x: array, /, bins: int, low: float, high: float) -> array",
         "The counts in so many even bins from `low` up to `high`, which is excluded.", detail::histogram_even},
        {"bincount(x|x: array, /, weights: array = None, minlength: int = 0) -> array",
         "How often each integer from 0 to the greatest occurs, or its total weight. Waits for the greatest.",
         detail::bincount},
    };
}

}  // namespace lazy::registry
