#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <lazy_array/binning.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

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

/// A count, the edges, or the name of a rule, which becomes a count.
host_numbers bins_for(handle array, const value& bins, const value& range, bool is_weighted) {
    constexpr std::string_view rules[] = {"auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"};
    const auto* const name = bins.as<std::string>();
    if (name == nullptr) return to_host_numbers(bins);
    const auto* const found = std::ranges::find(rules, *name);
    if (found == std::end(rules))
        throw value_error(fmt::format("histogram: the rules are {}, not '{}'", fmt::join(rules, ", "), *name));
    if (is_weighted) throw type_error("histogram: no rule chooses the bins for weighted elements");
    const detail::histogram_range ends = range_for(array, range);
    return {{}, {detail::bins_by_rule(std::move(array), static_cast<bin_rule>(found - rules), ends)}, {}};
}

std::pair<handle, handle> counts_and_edges(handle array, const value& given, const value& range,
                                           optional_array weights) {
    const host_numbers bins = bins_for(array, given, range, weights.has_value());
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

outcome histogram(handle array, const value& bins, const value& range, std::optional<bool> density,
                  optional_array weights) {
    auto [counts, edges] = counts_and_edges(std::move(array), bins, range, std::move(weights));
    if (density.value_or(false)) counts = detail::histogram_density(std::move(counts), edges);
    return std::pair(std::move(counts), std::move(edges));
}

/// The items of a sequence or an array, or else the value alone.
std::vector<value> items_of(const value& given) {
    if (const auto* const list = given.as<sequence>()) return *list->items;
    if (given.as<any_array>() == nullptr || given.as<any_array>()->ndim() == 0) return {given};
    std::vector<value> items;
    for (handle& each : to_arrays(given)) items.emplace_back(untyped(std::move(each)));
    return items;
}

gridded on_grid(std::vector<handle> variables, const std::vector<value>& bins, const value& range,
                std::optional<bool> density, optional_array weights) {
    grid_options options{.bins = {}, .density = density.value_or(false), .weights = std::move(weights)};
    for (const value& each : bins) {
        const host_numbers given = to_host_numbers(each);
        if (given.extents.size() > 1) throw shape_error("histogram: the edges of a variable have one axis");
        options.bins.push_back(given.extents.empty() ? detail::histogram_bins(to_integer(make_number(given.numbers[0])))
                                                     : given.numbers);
    }
    for (const value& each : range.is_none() ? std::vector<value>() : items_of(range)) {
        handle no_floats = detail::no_elements(type_id::bool_);
        options.range.push_back(range_for(no_floats, each));
    }
    if (!range.is_none() && options.range.size() != variables.size())
        throw value_error("histogram: give a range for each variable");
    return detail::histogram_of(std::move(variables), options);
}

std::vector<any_array> histogram2d(handle x, handle y, const value& bins, const value& range,
                                   std::optional<bool> density, optional_array weights) {
    // More than two items are the edges for both.
    std::vector<value> each = items_of(bins);
    if (each.size() > 2) each = {bins};
    gridded found = on_grid(detail::handle_list(std::move(x), std::move(y)), each, range, density, std::move(weights));
    return {std::move(found.counts), std::move(found.edges[0]), std::move(found.edges[1])};
}

value histogramdd(handle sample, const value& bins, const value& range, std::optional<bool> density,
                  optional_array weights) {
    if (sample.ndim() < 2) sample = detail::reshape(std::move(sample), {-1, 1});
    const std::vector<value> each = items_of(bins);
    if (bins.as<sequence>() != nullptr && std::ssize(each) != sample.shape()[1])
        throw value_error("histogramdd: give bins for each variable, or one count");
    gridded found = on_grid(detail::unstack(std::move(sample), 1), each, range, density, std::move(weights));
    return make_sequence(
        {any_array(std::move(found.counts)), make_sequence({found.edges.begin(), found.edges.end()}, true)}, false);
}

#define LAZY_ARRAY_GRID "bins: any = 10, range: any = None, density: bool = None, weights: array = None) -> "

}  // namespace

std::vector<row> histogram_rows() {
    return {
        {"histogram(a: array, bins: numbers = 10, range: bounds = None, density: bool = None, weights: array = None)"
         " -> arrays",
         "The count or weight in each bin, and the edges. A bin holds its left edge, and the last its right one too. "
         "`bins` is a count, the edges, or the name of one of NumPy's rules, such as 'auto'. With `density`, the "
         "integral over the bins is 1.",
         histogram},
        {"histogram_even(x: array, /, bins: int, low: float, high: float) -> array",
         "The counts in so many even bins from `low` up to `high`, which is excluded.", detail::histogram_even},
        {"bincount(x|x: array, /, weights: array = None, minlength: int = 0) -> array",
         "How often each integer from 0 to the greatest occurs, or its total weight. Waits for the greatest.",
         [](handle array, optional_array weights, int64_t minlength) {
             // An empty list has become floats.
             if (array.dtype() == type_id::float64 && array.size() == 0)
                 array = detail::astype(std::move(array), type_id::int64);
             return detail::bincount(std::move(array), std::move(weights), minlength);
         }},
        {"histogram_bin_edges(a: array, bins: numbers = 10, range: bounds = None, weights: array = None) -> array",
         "The edges that `histogram` would use.",
         [](handle array, const value& bins, const value& range, optional_array weights) {
             return counts_and_edges(std::move(array), bins, range, std::move(weights)).second;
         }},
        {"histogram2d(x: array, y: array, " LAZY_ARRAY_GRID "arrays",
         "The joint histogram of two vectors, and the edges of each. The bins are a count or edges, for both or for "
         "each.",
         histogram2d},
        {"histogramdd(sample: array, " LAZY_ARRAY_GRID "any",
         "The joint histogram of the columns of a matrix, and a list of their edges. The bins are one count, or a "
         "count or edges for each.",
         histogramdd},
    };
}

}  // namespace lazy::registry
