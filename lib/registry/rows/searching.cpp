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
