// Weighted means, covariances and running totals.
#include <fmt/format.h>

#include <limits>

#include <lazy_array/assembly.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// Weights that have the extents of the given axes, arranged so that they broadcast against an array.
any_array along_axes(any_array weights, const shape& extents, const axes& axis) {
    if (axis.all()) {
        throw type_error(fmt::format("average: weights of shape {} for shape {} need an axis",
                                     to_string(weights.shape()), to_string(extents)));
    }
    const shape chosen = axes_in_order("average", axis, static_cast<int>(extents.size()));
    shape wanted;
    for (const std::int64_t each : chosen) wanted.push_back(extents[each]);
    if (weights.shape() != wanted) {
        throw shape_error(fmt::format("average: weights of shape {} do not match axes {} of {}",
                                      to_string(weights.shape()), to_string(chosen), to_string(extents)));
    }
    const shape own = axes_in_order("average", none, weights.ndim());
    const int others = static_cast<int>(extents.size() - chosen.size());
    return lazy::moveaxis(with_trailing_axes(std::move(weights), others), own, chosen);
}

/// A table with one variable to a row.
handle as_rows(any_array table, bool has_rows, dtype type) {
    if (table.ndim() > 2)
        throw shape_error(fmt::format("cov: a table has two axes at most, not shape {}", to_string(table.shape())));
    return astype(at_least(has_rows ? std::move(table) : std::move(table).transpose(), 2), type);
}

any_array within_one(any_array values) { return lazy::clip(std::move(values), -1, 1); }

}  // namespace

handle ptp(handle array, const axes& axis, bool keepdims, std::optional<dtype> type) {
    const any_array values = untyped(std::move(array));
    // A 0-d array takes the axis 0 or -1, as it does in `max`.
    const bool is_whole_array = values.ndim() == 0 && (axis.list() == shape{0} || axis.list() == shape{-1});
    const reduce_options options{.axis = is_whole_array ? axes() : axis, .keepdims = keepdims};
    return lazy::max(values, options).astype(type.value_or(values.dtype())) - lazy::min(values, options);
}

std::vector<handle> average(handle array, const axes& axis, std::optional<any_array> weights, bool returned,
                            bool keepdims) {
    const any_array values = untyped(std::move(array));
    const axis_set reduced = normalize_axes("average", axis, values.ndim());
    const reduce_options options{.axis = axis, .keepdims = keepdims};
    if (!weights) {
        const any_array result = lazy::mean(values, options);
        if (!returned) return {result};
        return {result, full(result.shape(), extents_in(values.shape(), reduced).elements(), result.dtype())};
    }
    if (weights->shape() != values.shape()) weights = along_axes(std::move(*weights), values.shape(), axis);
    const dtype least = is_whole(values.dtype().id()) ? type_id::float64 : values.dtype();
    const any_array factors = weights->astype(promote_types(least, weights->dtype()));
    weights.reset();
    const any_array total = lazy::sum(factors, options);
    if (lazy::any(total == 0)) throw also<value_error>(numpy_class::zero_division, "average: the weights add up to 0");
    const any_array result = lazy::sum(values * factors, options) / total;
    if (!returned) return {result};
    return {result, lazy::broadcast_to(total, result.shape())};
}

handle cov(handle m, std::optional<any_array> y, const cov_options& options) {
    const dtype type = promote_types(promote_types(m.dtype(), type_id::float64), y ? y->dtype() : m.dtype());
    std::vector<handle> tables{as_rows(untyped(std::move(m)), options.rowvar, type)};
    if (y) {
        // A second table of one row is one variable either way.
        const bool has_rows = options.rowvar || (y->ndim() > 0 && y->shape()[0] == 1);
        tables.push_back(as_rows(std::move(*y), has_rows, type));
    }
    if (tables[0].shape()[0] == 0) return detail::zeros({0, 0}, type_id::float64);
    const any_array rows = untyped(concatenate(std::move(tables), 0));
    const any_array centred = rows - lazy::mean(rows, {.axis = 1, .keepdims = true});
    const double freedom =
        static_cast<double>(rows.shape()[1]) - static_cast<double>(options.ddof.value_or(options.bias ? 0 : 1));
    const double scale = freedom > 0 ? 1 / freedom : std::numeric_limits<double>::infinity();
    return lazy::squeeze(lazy::matmul(centred, lazy::conj(centred.transpose())) * scale);
}

handle corrcoef(handle x, std::optional<any_array> y, bool rowvar) {
    const any_array covariances = untyped(cov(std::move(x), std::move(y), {.rowvar = rowvar}));
    if (covariances.ndim() == 0) return covariances / covariances;
    const any_array spreads = sqrt(lazy::real(lazy::diagonal(covariances)));
    const any_array ratios = covariances / spreads(slice(), newaxis) / spreads;
    // Rounding can take a ratio a little past 1.
    if (!is_complex(ratios.dtype().id())) return within_one(ratios);
    return lazy::make_complex(within_one(lazy::real(ratios)), within_one(lazy::imag(ratios)));
}

handle histogram_density(handle counts, handle edges) {
    const any_array totals = untyped(std::move(counts));
    return totals / lazy::diff(untyped(std::move(edges))).astype(type_id::float64) / lazy::sum(totals);
}

handle cumulative(op operation, handle array, const cumulative_options& options, std::optional<dtype> type) {
    const std::string_view name = operation == op::add ? "cumulative_sum" : "cumulative_prod";
    handle values = at_least(std::move(array), 1);
    const std::size_t rank = values.ndim();
    if (!options.axis && rank > 1)
        throw shape_error(fmt::format("{}: shape {} needs an axis", name, to_string(values.shape())));
    const std::size_t along = normalize_axis(name, options.axis.value_or(0), rank);
    handle result = cumulate(operation, std::move(values), {.axis = along}, type);
    if (!options.include_initial) return result;
    std::vector<pad_widths::sides> widths(rank, {0, 0});
    widths[along].before = 1;
    return pad(std::move(result), std::move(widths), pad_mode::constant, operand(operation == op::multiply));
}

}  // namespace lazy::detail
