#include <lazy_array/assembly.hpp>
#include <lazy_array/ordering.hpp>
#include <lazy_array/segments.hpp>
#include <lazy_array/sorting.hpp>

#include "lib/registry/operators.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using comparer = std::optional<callback>;

/// The positions that sort structs by a field, or by a list of them.
handle by_fields(handle array, const value& fields, optional_integer axis) {
    std::vector<std::string> names;
    const auto* const list = fields.as<sequence>();
    for (const value& each : list != nullptr ? std::span(*list->items) : std::span(&fields, 1))
        names.push_back(to_text(each));
    return detail::argsort_by_fields(std::move(array), names, axis);
}

// Every sort is stable, which serves for any `kind` and `stable`.
handle argsort(handle array, optional_integer axis, const value& /*kind*/, const value& fields, bool descending,
               const value& /*stable*/, const comparer& less) {
    if (!fields.is_none()) {
        if (descending || less) throw value_error("sort: `order` goes with neither `descending` nor `less`");
        return by_fields(std::move(array), fields, axis);
    }
    const detail::comparison traced = trace_comparison(less, array.dtype());
    if (array.ndim() == 0) array = detail::reshape(std::move(array), 1);
    return detail::argsort(std::move(array), traced, {.axis = axis, .descending = descending});
}

handle sort(handle array, optional_integer axis, const value& kind, const value& fields, bool descending,
            const value& stable, const comparer& less) {
    if (!fields.is_none())
        return detail::take_along_axis(array, argsort(array, axis, kind, fields, descending, stable, less), axis);
    const detail::comparison traced = trace_comparison(less, array.dtype());
    return detail::sort(std::move(array), traced, {.axis = axis, .descending = descending});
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

template <auto Partition, auto Sort>
handle partition(handle array, const host_numbers& kth, optional_integer axis, const value& /*kind*/,
                 const value& fields) {
    handle arranged = Partition(array, positions_in(kth), axis);
    return fields.is_none() ? arranged : Sort(std::move(array), axis, none, fields, false, none, {});
}

}  // namespace

std::vector<row> sorting_rows() {
    return {
        {"sort(x|a: array, /, axis: int? = -1, kind: 'quicksort'|'mergesort'|'heapsort'|'stable' = None, "
         "order: any = None, *, descending: bool = False, stable: bool? = True, less: function = None) -> array",
         "The elements in order along an axis; with None, along one axis for all. Every sort is stable, and puts NaNs "
         "last. `order` names the fields that structs are compared by first.",
         sort},
        {"argsort(x|a: array, /, axis: int? = -1, kind: 'quicksort'|'mergesort'|'heapsort'|'stable' = None, "
         "order: any = None, *, descending: bool = False, stable: bool? = True, less: function = None) -> array",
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
        {"sort_complex(a: array) -> array",
         "The elements as complex numbers, sorted along the last axis by their real and then their imaginary parts.",
         detail::sort_complex},
        {"lexsort(keys: arrays, axis: int = -1) -> array",
         "The positions that sort by the last key, then by the one before, and so on.", detail::lexsort},
        {"partition(a: array, kth: numbers, axis: int? = -1, kind: 'introselect' = 'introselect', order: any = None) "
         "-> array",
         "The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort.",
         partition<detail::partition_at, sort>},
        {"argpartition(a: array, kth: numbers, axis: int? = -1, kind: 'introselect' = 'introselect', order: any = "
         "None) -> array",
         "The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not.",
         partition<detail::argpartition, argsort>},
    };
}

}  // namespace lazy::registry
