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

#include <lazy_array/special.hpp>
#include "lib/core/extents.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// A table with one variable to a row.
handle as_rows(any_array table, bool has_rows, dtype type) {
    if (table.ndim() > 2)
        throw shape_error(fmt::format("cov: a table has two axes at most, not shape {}", to_string(table.shape())));
    return astype(at_least(has_rows ? std::move(table) : std::move(table).transpose(), 2), type);
}

/// The weights of `count` observations, which must be whole numbers if they are frequencies.
any_array observation_weights(const std::optional<any_array>& given, std::int64_t count, bool are_frequencies) {
    if (!given) return lazy::ones(count);
    if (given->shape() != shape{count}) {
        throw shape_error(
            fmt::format("cov: {} observations need as many weights, not shape {}", count, to_string(given->shape())));
    }
    any_array weights = given->astype(type_id::float64);
    if (are_frequencies && lazy::any(weights != rint(weights))) throw type_error("cov: fweights are whole numbers");
    if (lazy::any(weights < 0)) throw value_error("cov: a weight is negative");
    return weights;
}

handle weighted_cov(const any_array& rows, const cov_options& options, double lost) {
    const any_array trust = observation_weights(options.aweights, rows.shape()[1], false);
    const any_array weights = observation_weights(options.fweights, rows.shape()[1], true) * trust;
    const any_array centred = (rows - untyped(average(rows, 1, weights, false, true)[0])).astype(rows.dtype());
    const any_array total = lazy::sum(weights);
    const any_array freedom = maximum(total - lost * lazy::sum(weights * trust) / total, 0);
    return lazy::squeeze(lazy::matmul(centred, lazy::conj((centred * weights).transpose())) * (1 / freedom));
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
    weights = weights_for("average", std::move(*weights), values.shape(), axis);
    const dtype least = is_whole(values.dtype().id()) ? type_id::float64 : values.dtype();
    const any_array factors = weights->astype(promote_types(least, weights->dtype()));
    weights.reset();
    const any_array total = lazy::sum(factors, options);
    if (lazy::any(total == 0)) throw also<value_error>(numpy_class::zero_division, "average: the weights add up to 0");
    const any_array result = lazy::sum(values * factors, options) / total;
    if (!returned) return {result};
    return {result, lazy::broadcast_to(total, result.shape())};
}

handle cov(handle m, std::optional<any_array> y, const cov_options& options, std::optional<dtype> wanted) {
    const dtype type =
        wanted ? *wanted : promote_types(promote_types(m.dtype(), type_id::float64), y ? y->dtype() : m.dtype());
    if (is_whole(type.id())) throw type_error(fmt::format("cov: gives floats, not {}", type.name()));
    std::vector<handle> tables{as_rows(untyped(std::move(m)), options.rowvar, type)};
    if (y) {
        // A second table of one row is one variable either way.
        const bool has_rows = options.rowvar || (y->ndim() > 0 && y->shape()[0] == 1);
        tables.push_back(as_rows(std::move(*y), has_rows, type));
    }
    if (tables[0].shape()[0] == 0) return detail::zeros({0, 0}, type_id::float64);
    const any_array rows = untyped(concatenate(std::move(tables), 0));
    const auto lost = static_cast<double>(options.ddof.value_or(options.bias ? 0 : 1));
    if (options.fweights || options.aweights) return weighted_cov(rows, options, lost);
    const any_array centred = rows - lazy::mean(rows, {.axis = 1, .keepdims = true});
    const double freedom = static_cast<double>(rows.shape()[1]) - lost;
    const double scale = freedom > 0 ? 1 / freedom : std::numeric_limits<double>::infinity();
    return lazy::squeeze(lazy::matmul(centred, lazy::conj(centred.transpose())) * scale);
}

handle corrcoef(handle x, std::optional<any_array> y, bool rowvar, std::optional<dtype> type) {
    const any_array covariances = untyped(cov(std::move(x), std::move(y), {.rowvar = rowvar}, type));
    if (covariances.ndim() == 0) return covariances / covariances;
    const any_array spreads = sqrt(lazy::real(lazy::diagonal(covariances)));
    const any_array ratios = covariances / spreads(slice(), newaxis) / spreads;
    // Rounding can take a ratio a little past 1.
    if (!is_complex(ratios.dtype().id())) return within_one(ratios);
    return lazy::make_complex(within_one(lazy::real(ratios)), within_one(lazy::imag(ratios)));
}

handle without_nans(handle array, scalar identity) {
    const any_array values = untyped(std::move(array));
    return kind_of(values.dtype().id()) < 2 ? values : where(isnan(values), identity, values);
}

handle spread_around(handle array, handle mean, const reduce_options& options, bool skips_nans,
                     std::optional<dtype> type) {
    const any_array values = untyped(std::move(array));
    const any_array offsets = values - untyped(std::move(mean));
    const any_array squares = lazy::real(offsets * lazy::conj(offsets));
    any_array counts =
        options.where ? lazy::broadcast_to(*options.where, values.shape()) : lazy::ones(values.shape(), type_id::bool_);
    if (skips_nans) counts = counts && !isnan(values);
    const reduce_options over{.axis = options.axis, .keepdims = options.keepdims, .where = counts};
    const any_array total =
        untyped(reduce(reduction::sum, squares, over, type.value_or(mean_type(squares.dtype().id()))));
    const any_array freedom =
        lazy::count_nonzero(counts, {.axis = options.axis, .keepdims = options.keepdims}) - options.ddof;
    const any_array divisor = where(freedom > 0, freedom, skips_nans ? std::numeric_limits<double>::quiet_NaN() : 0);
    return (total / divisor).astype(total.dtype());
}

handle logsumexp(handle array, const axes& axis, std::optional<any_array> factors, bool keepdims) {
    if (is_compound(array.dtype().id()))
        throw type_error(fmt::format("logsumexp: takes real numbers, not {}", array.dtype().name()));
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const dtype type = mean_type(factors ? promote(array.dtype().id(), factors->dtype().id()) : array.dtype().id());
    any_array values = untyped(astype(std::move(array), promote_types(type, type_id::float32)));
    if (factors) values = where(*factors == 0, -infinity, values);
    const any_array greatest = lazy::max(values, {.axis = axis, .keepdims = true, .initial = -infinity});
    const any_array shift = where(isfinite(greatest), greatest, 0);
    const any_array terms = factors ? exp(values - shift) * *factors : exp(values - shift);
    const any_array result = (log(lazy::sum(terms, {.axis = axis, .keepdims = true})) + shift).astype(type);
    return keepdims ? result : lazy::squeeze(result, axis);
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
