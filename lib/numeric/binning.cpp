// Histograms of several variables, and the rules for the number of bins.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <lazy_array/assembly.hpp>
#include <lazy_array/binning.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/searching.hpp>
#include <lazy_array/statistical.hpp>

#include <lazy_array/spacing.hpp>
#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

using interval = std::pair<double, double>;

interval extremes_of(const any_array& values) {
    const any_array least = lazy::min(values);
    const any_array most = lazy::max(values);
    lazy::eval(least, most);
    return {least.item<double>(), most.item<double>()};
}

/// The first and the last edge.
interval outer_edges(const any_array& values, const histogram_range& range) {
    auto [low, high] = range.bounds        ? interval(range.bounds->first.real(), range.bounds->second.real())
                       : values.size() > 0 ? extremes_of(values)
                                           : interval(0, 1);
    if (!std::isfinite(low) || !std::isfinite(high) || low > high)
        throw value_error(fmt::format("histogram: the range from {} to {} is not finite and rising", low, high));
    return low < high ? interval(low, high) : interval(low - 0.5, high + 0.5);
}

/// Stone's rule tries each number of bins, and takes the one with the least estimated error.
double cross_validated_width(const any_array& values, double spread, interval ends) {
    const auto n = static_cast<double>(values.size());
    const std::int64_t most = std::max<std::int64_t>(100, static_cast<std::int64_t>(std::sqrt(n)));
    std::vector<double> errors;
    for (std::int64_t bins = 1; bins <= most; ++bins) {
        const any_array shares = untyped(histogram(values, bins, ends, {}).first) / n;
        errors.push_back((2 - (n + 1) * lazy::dot(shares, shares).item<double>()) /
                         (spread / static_cast<double>(bins)));
    }
    return spread / static_cast<double>(std::ranges::min_element(errors) - errors.begin() + 1);
}

double skew_corrected_width(const any_array& values, double spread) {
    const auto n = static_cast<double>(values.size());
    if (n <= 2) return 0;
    const any_array scores = (values - lazy::mean(values)) / lazy::std(values);
    const double expected = std::sqrt(6 * (n - 2) / ((n + 1) * (n + 3)));
    return spread / (1 + std::log2(n) + std::log2(1 + std::abs(lazy::mean(pow(scores, 3)).item<double>()) / expected));
}

// NOLINTNEXTLINE(misc-no-recursion): `automatic` asks the others
double width_by_rule(const any_array& values, bin_rule rule, double spread, interval ends) {
    const auto n = static_cast<double>(values.size());
    const auto by = [&](bin_rule other) {
        return width_by_rule(values, other, spread, ends);
    };  // NOLINT(misc-no-recursion)
    switch (rule) {
        case bin_rule::automatic:
            return std::min(std::max(by(bin_rule::fd), by(bin_rule::sqrt) / 2), by(bin_rule::sturges));
        case bin_rule::doane: return skew_corrected_width(values, spread);
        case bin_rule::fd: {
            const std::vector<double> quartiles = lazy::quantile(values, {0.25, 0.75}).to_vector<double>();
            return 2 * (quartiles[1] - quartiles[0]) * std::pow(n, -1.0 / 3);
        }
        case bin_rule::rice: return spread / (2 * std::pow(n, 1.0 / 3));
        case bin_rule::scott:
            return std::pow(24 * std::sqrt(std::numbers::pi) / n, 1.0 / 3) * lazy::std(values).item<double>();
        case bin_rule::sqrt: return spread / std::sqrt(n);
        case bin_rule::stone: return cross_validated_width(values, spread, ends);
        case bin_rule::sturges: break;
    }
    return spread / (std::log2(n) + 1);
}

any_array edges_for(const any_array& values, const histogram_bins& bins, const histogram_range& range) {
    if (!bins.edges) {
        if (bins.count < 1 || bins.count > 1 << 30)
            throw value_error(fmt::format("histogram: there cannot be {} bins", bins.count));
        const auto [low, high] = outer_edges(values, range);
        const dtype type = range.bounds || values.size() == 0 ? type_id::float64 : mean_type(values.dtype().id());
        return untyped(linspace_between(full({}, low, type), full({}, high, type), bins.count + 1, true, {}, 0));
    }
    const std::vector<scalar>& given = *bins.edges;
    if (given.size() < 2 || !std::ranges::is_sorted(given, {}, &scalar::real))
        throw value_error("histogram: there must be at least two edges, and none may be below the one before it");
    const auto as_list = [&]<class T>(T (scalar::*read)() const noexcept) {
        std::vector<T> list;
        for (const scalar& each : given) list.push_back((each.*read)());
        return any_array(from_host(list));
    };
    const bool are_integers =
        std::ranges::all_of(given, [](const scalar& each) { return each.id() == type_id::int64; });
    return are_integers ? as_list(&scalar::integer) : as_list(&scalar::real);
}

/// What was given for one variable, in a list with an entry for each or one for all.
template <class T>
const T& entry_for(const std::vector<T>& list, std::size_t variable, std::size_t variables, std::string_view what) {
    if (list.size() == 1 || list.size() == variables) return list[list.size() == 1 ? 0 : variable];
    throw shape_error(fmt::format("histogram: {} variables need as many {}, not {}", variables, what, list.size()));
}

}  // namespace

std::int64_t bins_by_rule(handle array, bin_rule rule, const histogram_range& range) {
    if (is_compound(array.dtype().id()))
        throw type_error(fmt::format("histogram: takes real numbers, not {}", array.dtype().name()));
    const bool is_counted = is_whole(array.dtype().id());
    any_array values =
        flattened(array.dtype() == type_id::bool_ ? astype(std::move(array), type_id::uint8) : std::move(array));
    const interval ends = outer_edges(values, range);
    if (range.bounds) values = any_array(values(values >= ends.first && values <= ends.second));
    if (values.size() == 0) return 1;
    const auto [least, most] = extremes_of(values);
    const double width = least < most ? width_by_rule(values, rule, most - least, ends) : 0;
    if (!(width > 0)) return 1;
    const double count = std::ceil((ends.second - ends.first) / (is_counted ? std::max(width, 1.0) : width));
    return static_cast<std::int64_t>(std::min(count, 0x1p62));
}

gridded histogram_of(std::vector<handle> variables, const grid_options& options) {
    if (variables.empty()) throw shape_error("histogram: takes one variable or more");
    const shape length = variables[0].shape();
    dtype type = variables[0].dtype();
    for (const handle& each : variables) {
        if (each.ndim() != 1 || each.shape() != length) {
            throw shape_error(fmt::format("histogram: the variables are vectors of one length, not of shapes {} and {}",
                                          to_string(length), to_string(each.shape())));
        }
        type = promote_types(type, each.dtype());
    }
    if (is_compound(type.id())) throw type_error(fmt::format("histogram: takes real numbers, not {}", type.name()));

    // Each element gets the row-major position of its bin, or else -1.
    gridded result;
    shape extents;
    any_array cells = lazy::zeros<std::int64_t>(length);
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const any_array values = untyped(astype(std::move(variables[i]), type));
        const histogram_range range =
            options.range.empty() ? none : entry_for(options.range, i, variables.size(), "ranges");
        const any_array& edges = result.edges.emplace_back(
            edges_for(values, entry_for(options.bins, i, variables.size(), "sets of bins"), range));
        extents.push_back(edges.size() - 1);
        check_shape("histogram", extents, sizeof(double));
        const any_array bin = lazy::searchsorted(edges(slice(-1)), values, side::right) - 1;
        cells = where(cells >= 0 && bin >= 0 && values <= edges(-1), cells * extents.back() + bin, -1);
    }
    any_array totals = untyped(bincount(cells + 1, options.weights, extents.elements() + 1));
    totals = totals(slice(1, none)).reshape(extents).astype(type_id::float64);
    if (options.density) {
        const any_array whole = lazy::sum(totals);
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            totals = totals /
                     with_trailing_axes(lazy::diff(result.edges[axis]), static_cast<int>(extents.size() - 1 - axis));
        totals = totals / whole;
    }
    result.counts = totals.as<double>();
    return result;
}

}  // namespace lazy::detail
