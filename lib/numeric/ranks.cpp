// Order statistics whose ranks are computed on the device, since they may differ from line to line.
#include "lib/numeric/ranks.hpp"

#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/manipulation.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// An array as a matrix with a row for each result, and back.
class lines_of {
public:
    lines_of(std::string_view name, const handle& array, const quantile_options& options) {
        if (is_compound(array.dtype().id()))
            throw type_error(fmt::format("{}: takes real numbers, not {}", name, array.dtype().name()));
        const shape extents = array.shape();
        reduced_ = axes_in_order(name, options.axis, array.ndim());
        const axis_set chosen = normalize_axes(name, options.axis, extents.size());
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (!contains(chosen, axis) || options.keepdims)
                results_.push_back(contains(chosen, axis) ? 1 : extents[axis]);
        }
        length_ = extents_in(extents, chosen).elements();
    }

    any_array arrange(handle array) const {
        shape last;
        for (std::int64_t back = std::ssize(reduced_); back > 0; --back) last.push_back(-back);
        return untyped(reshape(moveaxis(std::move(array), reduced_, last), {results_.elements(), length_}));
    }
    /// From a column for each point to the points' axes in front.
    handle results(const any_array& table, shape points) const {
        points.append(results_);
        return table.transpose().reshape(points);
    }

private:
    shape reduced_;
    shape results_;
    std::int64_t length_;
};

any_array element_at(const any_array& sorted, const any_array& ranks, const any_array& count) {
    const any_array last = maximum(count - 1, 0);
    return lazy::take_along_axis(sorted, lazy::clip(ranks.astype(type_id::int64), 0, last), 1);
}

any_array count_of_numbers(const any_array& lines) {
    return lazy::count_nonzero(!isnan(lines), {.axis = 1, .keepdims = true});
}

/// Where a quantile lies among `n` sorted elements, counted from 0.
any_array virtual_rank(quantile_method method, const any_array& n, const any_array& q) {
    const auto plotted = [&](double alpha, double beta) { return n * q + (alpha + q * (1 - alpha - beta)) - 1; };
    switch (method) {
        case quantile_method::inverted_cdf:
        case quantile_method::averaged_inverted_cdf: return n * q - 1;
        case quantile_method::closest_observation: return n * q - 1 - 0.5;
        case quantile_method::interpolated_inverted_cdf: return plotted(0, 1);
        case quantile_method::hazen: return plotted(0.5, 0.5);
        case quantile_method::weibull: return plotted(0, 0);
        case quantile_method::median_unbiased: return plotted(1 / 3.0, 1 / 3.0);
        case quantile_method::normal_unbiased: return plotted(3 / 8.0, 3 / 8.0);
        default: return (n - 1) * q;
    }
}

/// The rank of the element that is the quantile, for a method that takes just one.
std::optional<any_array> sole_rank(quantile_method method, const any_array& rank) {
    switch (method) {
        case quantile_method::inverted_cdf:
        case quantile_method::higher: return ceil(rank);
        case quantile_method::closest_observation: return where(rank % 2 == 1, rank, floor(rank) + 1);
        case quantile_method::lower: return floor(rank);
        case quantile_method::nearest: return rint(rank);
        default: return std::nullopt;
    }
}

any_array interpolated(quantile_method method, const any_array& sorted, const any_array& rank, const any_array& count,
                       dtype type) {
    const any_array below = floor(rank);
    any_array weight = rank - below;
    if (method == quantile_method::averaged_inverted_cdf) weight = where(weight == 0, 0.5, ones_like(weight));
    if (method == quantile_method::midpoint) weight = where(weight == 0, weight, 0.5);
    const dtype wide = promote_types(type, type_id::float32);
    const any_array lower = element_at(sorted, below, count).astype(wide);
    const any_array upper = element_at(sorted, below + 1, count).astype(wide);
    // From the nearer end, so that each end is met exactly.
    const any_array step = (upper - lower) * where(weight < 0.5, weight, weight - 1).astype(wide);
    return where(weight == 0, lower, where(weight < 0.5, lower, upper) + step).astype(type);
}

any_array by_weight(const any_array& lines, const any_array& weights, const any_array& q, bool skips_nans) {
    const auto [sorted, moved] = lazy::sort_by_key(lines, weights.astype(type_id::float64));
    const any_array totals = lazy::cumsum(skips_nans ? where(isnan(sorted), 0, moved) : moved, 1);
    const any_array whole = totals(slice(), slice(-1, none));
    const any_array count = count_of_numbers(sorted);
    if (!lazy::all((whole > 0 && isfinite(whole)) || (skips_nans && count == 0)) || lazy::any(weights < 0))
        throw value_error("quantile: the weights must be finite, not negative, and not all 0");
    const any_array shares = with_trailing_axes((totals / whole).astype(q.dtype()), 1);
    const any_array picked = element_at(sorted, lazy::count_nonzero(shares < q || shares == 0, 1), count);
    const any_array greatest = sorted(slice(), slice(-1, none));
    return skips_nans ? picked : where(isnan(greatest), greatest, picked);
}

}  // namespace

handle ranked_quantiles(handle array, const quantile_points& fractions, const quantile_options& options,
                        bool skips_nans) {
    const lines_of layout("quantile", array, options);
    const dtype own = array.dtype();
    const dtype fraction_type = mean_type(fractions.type.id());
    const any_array q = from_host(fractions.values).astype(fraction_type);
    const shape extents = array.shape();
    const any_array lines = layout.arrange(std::move(array));
    if (options.weights) {
        if (options.method != quantile_method::inverted_cdf)
            throw value_error("quantile: only the method inverted_cdf takes weights");
        const any_array weights =
            lazy::broadcast_to(weights_for("quantile", *options.weights, extents, options.axis), extents);
        return layout.results(by_weight(lines, layout.arrange(weights), q, skips_nans), fractions.extents);
    }
    const any_array sorted = lazy::sort(lines);
    const any_array count = skips_nans ? count_of_numbers(lines) : any_array(lazy::full({1, 1}, lines.shape()[1]));
    const any_array rank = virtual_rank(options.method, count.astype(fraction_type), q);
    const bool picks_ends = options.method == quantile_method::linear && is_whole(fractions.type.id());
    const std::optional<any_array> sole = picks_ends ? rank : sole_rank(options.method, rank);
    const dtype type = mean_type(fractions.weak ? own.id() : promote(own.id(), fraction_type.id()));
    const any_array found =
        sole ? element_at(sorted, *sole, count) : interpolated(options.method, sorted, rank, count, type);
    const any_array greatest = sorted(slice(), slice(-1, none));
    return layout.results(skips_nans ? found : where(isnan(greatest), greatest, found), fractions.extents);
}

handle nanmedian(handle array, const quantile_options& options) {
    if (!is_floating(array.dtype().id()) || array.size() == 0) return median(std::move(array), options);
    const lines_of layout("nanmedian", array, options);
    const any_array lines = layout.arrange(std::move(array));
    const any_array sorted = lazy::sort(lines);
    const any_array count = count_of_numbers(lines);
    const dtype wide = promote_types(lines.dtype(), type_id::float32);
    const any_array lower = element_at(sorted, (count - 1) >> 1, count).astype(wide);
    const any_array upper = element_at(sorted, count >> 1, count).astype(wide);
    return layout.results(where(count % 2 == 1, lower, (lower + upper) / 2).astype(lines.dtype()), {});
}

}  // namespace lazy::detail
