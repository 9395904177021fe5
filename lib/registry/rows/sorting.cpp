#include <lazy_array/ordering.hpp>
#include <lazy_array/segments.hpp>
#include <lazy_array/sorting.hpp>

#include "lib/registry/operators.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using comparer = std::optional<callback>;

// Every sort is stable, which serves for any `kind` and `stable`.
handle sort(handle array, optional_integer axis, const value& /*kind*/, bool descending, const value& /*stable*/,
            const comparer& less) {
    const detail::comparison traced = trace_comparison(less, array.dtype());
    return detail::sort(std::move(array), traced, {.axis = axis, .descending = descending});
}

handle argsort(handle array, optional_integer axis, const value& /*kind*/, bool descending, const value& /*stable*/,
               const comparer& less) {
    const detail::comparison traced = trace_comparison(less, array.dtype());
    if (array.ndim() == 0) array = detail::reshape(std::move(array), 1);
    return detail::argsort(std::move(array), traced, {.axis = axis, .descending = descending});
}

outcome sort_by_key(handle keys, handle values, optional_integer axis, bool descending, const comparer& less) {
    const detail::comparison traced = trace_comparison(less, keys.dtype());
    return detail::sort_by_key(std::move(keys), std::move(values), traced, {.axis = axis, .descending = descending});
}

std::pair<handle, handle> sort_segments(handle keys, optional_array values, handle starts, handle ends, bool descending,
                                        const comparer& less) {
    const detail::comparison traced = trace_comparison(less, keys.dtype());
    return detail::segmented_sort(std::move(keys), std::move(values), std::move(starts), std::move(ends), traced,
                                  {.descending = descending});
}

shape positions_in(const host_numbers& kth) {
    shape positions;
    for (const scalar& each : kth.numbers) {
        if (!detail::is_whole(each.id())) throw type_error("partition: kth holds positions, which are integers");
        if (each.id() == type_id::bool_ || kth.extents.size() > 1)
            throw value_error("partition: kth is one position or a list of them");
        positions.push_back(to_integer(make_number(each)));
    }
    return positions;
}

template <auto Partition>
handle partition(handle array, const host_numbers& kth, optional_integer axis) {
    return Partition(std::move(array), positions_in(kth), axis);
}

}  // namespace

std::vector<row> sorting_rows() {
    return {
        {"sort(x|a: array, /, axis: int? = -1, kind: 'quicksort'|'mergesort'|'heapsort'|'stable' = None, *, "
         "descending: bool = False, stable: bool? = True, less: function = None) -> array",
         "The elements in order along an axis; with None, along one axis for all. Every sort is stable, and puts NaNs "
         "last.",
         sort},
        {"argsort(x|a: array, /, axis: int? = -1, kind: 'quicksort'|'mergesort'|'heapsort'|'stable' = None, *, "
         "descending: bool = False, stable: bool? = True, less: function = None) -> array",
         "The positions along the axis from which `sort` takes its elements.", argsort},
        {"sort_by_key(keys: array, values: array, axis: int? = -1, *, descending: bool = False, less: function = None)"
         " -> Keyed(keys, values)",
         "Sorts the keys, and moves the values with them.", sort_by_key},
        {"segmented_sort(keys: array, starts: array, ends: array, *, descending: bool = False, less: function = None)"
         " -> array",
         "Sorts the elements from each `starts[i]` up to `ends[i]`. Segments may not overlap, and elements outside "
         "them stay where they are.",
         [](handle keys, handle starts, handle ends, bool descending, const comparer& less) {
             return sort_segments(std::move(keys), {}, std::move(starts), std::move(ends), descending, less).first;
         }},
        {"segmented_sort_by_key(keys: array, values: array, starts: array, ends: array, *, descending: bool = False, "
         "less: function = None) -> Keyed(keys, values)",
         "`segmented_sort` that moves values with the keys.",
         [](handle keys, any_array values, handle starts, handle ends, bool descending, const comparer& less) {
             return sort_segments(std::move(keys), std::move(values), std::move(starts), std::move(ends), descending,
                                  less);
         }},
        {"top_k(x: array, k: int, /, axis: int? = -1, *, largest: bool = True) -> Indexed(values, indices)",
         "The `k` largest elements along an axis, the largest first, or the smallest. Ties go to the first position.",
         [](handle array, int64_t k, optional_integer axis, bool largest) {
             return detail::top_k(std::move(array), k, {.axis = axis, .largest = largest});
         }},
        {"lexsort(keys: arrays, axis: int = -1) -> array",
         "The positions that sort by the last key, then by the one before, and so on.", detail::lexsort},
        {"partition(a: array, kth: numbers, axis: int? = -1) -> array",
         "The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort.",
         partition<detail::partition_at>},
        {"argpartition(a: array, kth: numbers, axis: int? = -1) -> array",
         "The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not.",
         partition<detail::argpartition>},
    };
}

}  // namespace lazy::registry
