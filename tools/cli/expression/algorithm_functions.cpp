#include <lazy_array/elementwise.hpp>
#include <lazy_array/histogram.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/searching.hpp>
#include <lazy_array/selecting.hpp>

#include "tools/cli/expression/functions.hpp"

// Scans, sorts, searches and histograms.
namespace lazy::cli {
namespace {

using detail::handle;

value to_value(handle result) { return any_array(detail::unchecked, std::move(result)); }

detail::optional_integer to_axis(const value& axis) {
    return axis.as<none_t>() != nullptr ? detail::optional_integer(none) : detail::optional_integer(to_integer(axis));
}

/// A number or a sequence of them, as floats.
std::vector<double> to_floats(const value& numbers) { return to_array(numbers).to_vector<double>(); }

std::optional<any_array> optional_array(call& arguments, std::string_view name) {
    const auto given = arguments.optional(name);
    return given ? std::optional(to_array(*given)) : std::nullopt;
}

template <detail::op Operation>
value call_cumulative(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    const scan_options options{.axis = to_axis(arguments.or_else("axis", none))};
    const auto type = arguments.optional("dtype");
    return to_value(
        detail::cumulate(Operation, std::move(array), options, type ? std::optional(to_dtype(*type)) : std::nullopt));
}

template <handle (*Function)(handle, const detail::comparison&, const sort_options&)>
value call_sort(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    sort_options options{.axis = to_axis(arguments.or_else("axis", wide_integer{-1}))};
    // Every sort is stable, which any kind allows.
    arguments.optional("kind");
    arguments.keyword("stable");
    if (const auto descending = arguments.keyword("descending")) options.descending = to_truth(*descending);
    return to_value(Function(std::move(array), {}, options));
}

quantile_options to_quantile_options(call& arguments) {
    quantile_options options{.axis = to_axes(arguments.or_else("axis", none))};
    if (const auto keepdims = arguments.keyword("keepdims")) options.keepdims = to_truth(*keepdims);
    return options;
}

value call_median(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    return to_value(detail::median(std::move(array), to_quantile_options(arguments)));
}

value call_quantile(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    const value fractions = arguments.required("q");
    const auto rank = to_array(fractions).ndim();
    if (rank > 1) throw shape_error("quantile: q is a number or has one axis");
    const auto type = fractions.is_number() ? std::nullopt : std::optional(to_array(fractions).dtype());
    return to_value(
        detail::quantile(std::move(array), to_floats(fractions), rank == 0, to_quantile_options(arguments), type));
}

/// Makes one value of the NaNs, which come last.
void merge_nans(unique_parts<any_array::value_type>& all) {
    const std::int64_t nans = count_nonzero(isnan(all.values)).item<std::int64_t>();
    if (nans < 2) return;
    const std::int64_t last = all.values.size() - nans;
    const slice kept(last + 1);
    all = {all.values(kept), all.indices(kept), minimum(all.inverse_indices, last),
           where(arange(last + 1) == last, nans, all.counts(kept))};
}

value call_unique(call& arguments) {
    any_array array = to_array(arguments.required("ar"));
    const bool index = to_truth(arguments.or_else("return_index", false));
    const bool inverse = to_truth(arguments.or_else("return_inverse", false));
    const bool counts = to_truth(arguments.or_else("return_counts", false));
    const bool equal_nan = to_truth(arguments.keyword("equal_nan").value_or(true));
    if (!index && !inverse && !counts) return to_value(detail::unique(std::move(array), equal_nan));
    unique_parts<any_array::value_type> all = unique_all(std::move(array));
    if (equal_nan && detail::kind_of(all.values.dtype().id()) >= 2) merge_nans(all);
    std::vector<value> results{all.values};
    if (index) results.emplace_back(any_array(all.indices));
    if (inverse) results.emplace_back(any_array(all.inverse_indices));
    if (counts) results.emplace_back(any_array(all.counts));
    return make_sequence(std::move(results), false);
}

value call_searchsorted(call& arguments) {
    any_array sorted = to_array(arguments.required("a"));
    any_array wanted = to_array(arguments.required("v"));
    const value given = arguments.or_else("side", std::string("left"));
    const auto* const name = given.as<std::string>();
    if (name == nullptr || (*name != "left" && *name != "right"))
        throw value_error("searchsorted: the side is 'left' or 'right'");
    return searchsorted(std::move(sorted), std::move(wanted), *name == "left" ? side::left : side::right);
}

value call_isin(call& arguments) {
    any_array elements = to_array(arguments.required("element"));
    return isin(std::move(elements), to_array(arguments.required("test_elements")));
}

value call_flatnonzero(call& arguments) { return flatnonzero(to_array(arguments.required("a"))); }

value call_nonzero(call& arguments) {
    std::vector<value> coordinates;
    for (const auto& each : nonzero(to_array(arguments.required("a")))) coordinates.emplace_back(any_array(each));
    return make_sequence(std::move(coordinates), false);
}

value call_histogram(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    const value given = arguments.or_else("bins", wide_integer{10});
    const auto bins =
        given.is_number() ? detail::histogram_bins(to_integer(given)) : detail::histogram_bins(to_array(given));
    detail::histogram_range range;
    if (const auto bounds = arguments.optional("range")) {
        const std::vector<scalar> both = detail::numbers_of(to_array(*bounds));
        if (both.size() != 2) throw value_error("histogram: the range is two numbers");
        range = {both[0], both[1]};
    }
    const auto weights = arguments.keyword("weights");
    auto [counts, edges] =
        detail::histogram(std::move(array), bins, range, weights ? std::optional(to_array(*weights)) : std::nullopt);
    return make_sequence(
        {to_value(std::move(counts)), given.is_number() ? to_value(std::move(edges)) : value(to_array(given))}, false);
}

value call_bincount(call& arguments) {
    any_array array = to_array(arguments.required("x"));
    std::optional<any_array> weights = optional_array(arguments, "weights");
    return to_value(detail::bincount(std::move(array), std::move(weights), arguments.integer_or("minlength", 0)));
}

constexpr function_row table[] = {
    {"argsort", call_sort<detail::argsort>},
    {"bincount", call_bincount},
    {"cumprod", call_cumulative<detail::op::multiply>},
    {"cumsum", call_cumulative<detail::op::add>},
    {"flatnonzero", call_flatnonzero},
    {"histogram", call_histogram},
    {"isin", call_isin},
    {"median", call_median},
    {"nonzero", call_nonzero},
    {"quantile", call_quantile},
    {"searchsorted", call_searchsorted},
    {"sort", call_sort<detail::sort>},
    {"unique", call_unique},
};

}  // namespace

std::span<const function_row> algorithm_functions() { return table; }

}  // namespace lazy::cli
