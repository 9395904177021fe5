// Scans, sorts, searches, selections, histograms and segments.
#include <lazy_array/histogram.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/searching.hpp>
#include <lazy_array/segments.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/ops/algorithms/searching.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/tracing.hpp"

namespace lazy::python {

using detail::optional_integer;

/// A pair of the axis and whether the order is descending.
static sort_options read(nb::handle object, as<sort_options> /*unused*/) {
    const auto [axis, descending] = from_python<std::pair<optional_integer, bool>>(object);
    return {.axis = axis, .descending = descending};
}

/// A pair of the axis and the heads.
static scan_options read(nb::handle object, as<scan_options> /*unused*/) {
    auto [axis, heads] = from_python<std::pair<optional_integer, std::optional<any_array>>>(object);
    return {.axis = axis, .heads = std::move(heads)};
}

/// A pair of the axes and `keepdims`.
template <class Options>
requires std::same_as<Options, reduce_options> || std::same_as<Options, quantile_options>
static Options read(nb::handle object, as<Options> /*unused*/) {
    const auto [axis, keepdims] = from_python<std::pair<axes, bool>>(object);
    return {.axis = axis, .keepdims = keepdims};
}

static side read(nb::handle object, as<side> /*unused*/) {
    const auto name = from_python<std::string>(object);
    if (name != "left" && name != "right") throw value_error("searchsorted: the side is \"left\" or \"right\"");
    return name == "left" ? side::left : side::right;
}

/// A count, or a list of edges.
static detail::histogram_bins read(nb::handle object, as<detail::histogram_bins> /*unused*/) {
    if (PyList_Check(object.ptr())) return from_python<std::vector<scalar>>(object);
    return from_python<std::int64_t>(object);
}

static detail::histogram_range read(nb::handle object, as<detail::histogram_range> /*unused*/) {
    if (object.is_none()) return none;
    return from_python<std::pair<scalar, scalar>>(object);
}

namespace {

const module_part part([](nb::module_& module) {
    LAZY_ARRAY_BIND(fold_type);
    LAZY_ARRAY_BIND(reduce_with);
    LAZY_ARRAY_BIND(scan_with);
    bind(module, "cumulate", [](bool multiplies, handle array, const scan_options& options, std::optional<dtype> type) {
        return cumulate(multiplies ? detail::op::multiply : detail::op::add, std::move(array), options, type);
    });

    LAZY_ARRAY_BIND(sort);
    LAZY_ARRAY_BIND(argsort);
    LAZY_ARRAY_BIND(sort_by_key);
    LAZY_ARRAY_BIND(median);
    LAZY_ARRAY_BIND(quantile);
    bind(module, "top_k", [](handle array, std::int64_t k, optional_integer axis, bool largest) {
        return detail::top_k(std::move(array), k, {.axis = axis, .largest = largest});
    });

    LAZY_ARRAY_BIND(checked_positions);
    LAZY_ARRAY_BIND(searchsorted);
    LAZY_ARRAY_BIND(isin);
    LAZY_ARRAY_BIND(unique);
    LAZY_ARRAY_BIND(unique_counts);
    bind(module, "unique_all", [](handle array) {
        auto [values, indices, inverse_indices, counts] = detail::unique_all(std::move(array));
        return std::vector<any_array>{values, indices, inverse_indices, counts};
    });

    LAZY_ARRAY_BIND(filter);
    LAZY_ARRAY_BIND(flatnonzero);
    LAZY_ARRAY_BIND(nonzero);
    LAZY_ARRAY_BIND(stable_partition);

    LAZY_ARRAY_BIND(histogram);
    LAZY_ARRAY_BIND(histogram_even);
    LAZY_ARRAY_BIND(bincount);

    LAZY_ARRAY_BIND(segmented_reduce);
    LAZY_ARRAY_BIND(reduce_by_key);
    LAZY_ARRAY_BIND(unique_by_key);
    bind(
        module, "segmented_sort",
        [](handle keys, handle starts, handle ends, const detail::comparison& less, const sort_options& options) {
            return detail::segmented_sort(std::move(keys), {}, std::move(starts), std::move(ends), less, options).first;
        });
    bind(module, "segmented_sort_by_key", &detail::segmented_sort);
});

}  // namespace
}  // namespace lazy::python
