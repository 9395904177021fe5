#include <lazy_array/editing.hpp>
#include <lazy_array/ordering.hpp>
#include <lazy_array/searching.hpp>
#include <lazy_array/segments.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/registry/operators.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using array_list = std::vector<any_array>;

handle searchsorted(handle sorted, operand wanted, side chosen, optional_array sorter,
                    const std::optional<callback>& less) {
    if (sorter) sorted = detail::ordered_by(std::move(sorted), std::move(*sorter));
    const auto traced = less ? trace_comparison(less, detail::fold_type(sorted, wanted)) : std::nullopt;
    return detail::searchsorted(std::move(sorted), std::move(wanted), chosen, traced);
}

any_array isin(handle elements, operand among, bool /*assume_unique*/, bool invert) {
    any_array found = untyped(detail::isin(std::move(elements), std::move(among)));
    return invert ? logical_not(std::move(found)) : std::move(found);
}

outcome unique(handle array, bool with_indices, bool with_inverse, bool with_counts, bool equal_nan) {
    if (!with_indices && !with_inverse && !with_counts) return detail::unique(std::move(array), equal_nan);
    const unique_parts<detail::dynamic> all = detail::unique_with_parts(std::move(array), equal_nan);
    array_list results{all.values};
    if (with_indices) results.emplace_back(all.indices);
    if (with_inverse) results.emplace_back(all.inverse_indices);
    if (with_counts) results.emplace_back(all.counts);
    return as_ndarray(std::move(results));
}

outcome unique_by_key(handle keys, handle values, const std::optional<callback>& equal) {
    const detail::comparison same = trace_comparison(equal, keys.dtype());
    return detail::unique_by_key(std::move(keys), std::move(values), same);
}

array_list stable_partition(const any_array& array, const value& predicate) {
    auto [values, count] = lazy::stable_partition(array, mask_for(array, predicate));
    return {std::move(values), std::move(count)};
}

array_list three_way_partition(const any_array& array, const value& is_first, const value& is_second) {
    const any_array first_mask = mask_for(array, is_first);
    auto [first, second, rest] = lazy::three_way_partition(array, first_mask, mask_for(array, is_second));
    return {std::move(first), std::move(second), std::move(rest)};
}

}  // namespace

std::vector<row> searching_rows() {
    return {
        {"searchsorted(x1|a: array, x2|v: comparand, /, side: 'left'|'right' = 'left', sorter: array = None, *, "
         "less: function = None) -> array",
         "For each value of `x2`, where it would go in `x1`, which is sorted, or is once `sorter` has ordered it.",
         searchsorted},
        {"digitize(x: comparand, bins: array, right: bool = False) -> array",
         "For each value, the number of its bin between rising or falling edges. With `right`, a bin holds its greater "
         "edge rather than its lesser. Waits for the edges.",
         detail::digitize},
        {"isin(x1|element: array, x2|test_elements: comparand, /, assume_unique: bool = False, invert: bool = False)"
         " -> ndarray",
         "Whether each element of `x1` equals one of `x2`, or with `invert`, none.", isin},
        {"unique(ar: array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False, *, "
         "equal_nan: bool = True) -> array, or ndarrays by return_index|return_inverse|return_counts",
         "The distinct elements, sorted; with any of the flags, a tuple that has those parts of `unique_all` too.",
         unique},
        {"unique_values(x: array, /) -> array", "The distinct elements, sorted. Every NaN is distinct.",
         [](handle array) { return detail::unique(std::move(array), false); }},
        {"unique_counts(x: array, /) -> UniqueCountsResult(values, counts)",
         "The distinct elements, and how often each occurs.", detail::unique_counts},
        {"unique_inverse(x: array, /) -> UniqueInverseResult(values, inverse_indices)",
         "The distinct elements, and the positions among them from which `take` rebuilds the array.",
         [](handle array) { return unique(std::move(array), false, true, false, false); }},
        {"unique_all(x: array, /) -> UniqueAllResult(values, indices, inverse_indices, counts)",
         "The distinct elements, where each first occurs, the place among them of each element, and their counts.",
         [](handle array) { return unique(std::move(array), true, true, true, false); }},
        {"unique_by_key(keys: array, values: array, equal: function = None) -> Keyed(keys, values)",
         "For each run of equal neighbouring keys, its first key and its first value.", unique_by_key},
        {"extract(condition: array, arr: array) -> array",
         "The elements where the condition is true, in row-major order.", detail::extract},
        {"filter(x: array, /, predicate: predicate) -> array",
         "The elements that pass, in row-major order. Elementwise work and reductions on them store nothing.",
         [](any_array array, const value& predicate) {
             any_array mask = mask_for(array, predicate);
             return detail::filter(std::move(array), std::move(mask));
         }},
        {"stable_partition(x: array, /, predicate: predicate) -> Partitioned(values, count)",
         "The elements that pass followed by the others, and how many pass.", stable_partition},
        {"three_way_partition(x: array, /, first: predicate, second: predicate) -> arrays",
         "The elements that pass `first`, the others that pass `second`, and the rest.", three_way_partition},
    };
}

}  // namespace lazy::registry
