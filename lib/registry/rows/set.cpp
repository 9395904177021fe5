#include <lazy_array/ordering.hpp>
#include <lazy_array/sets.hpp>
#include "lib/core/extents.hpp"

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

any_array isin(handle elements, operand among, bool /*assume_unique*/, bool invert, const value& /*kind*/) {
    any_array found = untyped(detail::isin(std::move(elements), std::move(among)));
    return invert ? logical_not(std::move(found)) : std::move(found);
}

outcome unique(handle array, bool with_indices, bool with_inverse, bool with_counts, optional_integer axis,
               bool equal_nan, bool /*sorted*/) {
    if (axis && array.ndim() == 1) detail::normalize_axis("unique", *std::exchange(axis, none), 1);
    const bool is_alone = !with_indices && !with_inverse && !with_counts;
    if (is_alone && !axis) return detail::unique(std::move(array), equal_nan);
    if (!with_indices && !with_inverse && !axis && detail::is_integer(array.dtype().id())) {
        auto [values, counts] = detail::unique_counts(std::move(array));
        return as_ndarray(std::vector{untyped(std::move(values)), untyped(std::move(counts))});
    }
    const unique_parts<detail::dynamic> all =
        axis ? detail::unique_along(std::move(array), *axis) : detail::unique_with_parts(std::move(array), equal_nan);
    if (is_alone) return all.values;
    std::vector<any_array> results{all.values};
    if (with_indices) results.emplace_back(all.indices);
    if (with_inverse) results.emplace_back(all.inverse_indices);
    if (with_counts) results.emplace_back(all.counts);
    return as_ndarray(std::move(results));
}

outcome intersect1d(handle a, handle b, bool assume_unique, bool with_indices) {
    if (!with_indices) return detail::intersect1d(std::move(a), std::move(b), assume_unique);
    auto [values, first, second] = detail::intersection(std::move(a), std::move(b), assume_unique);
    return std::vector<any_array>{std::move(values), std::move(first), std::move(second)};
}

}  // namespace

std::vector<row> set_rows() {
    return {
        {"isin(x1|element: array, x2|test_elements: comparand, /, assume_unique: bool = False, invert: bool = False, "
         "*, kind: 'sort'|'table' = None) -> ndarray",
         "Whether each element of `x1` equals one of `x2`, or with `invert`, none.", isin},
        {"unique(ar: array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False, "
         "axis: int = None, *, equal_nan: bool = True, sorted: bool = True) -> array, or ndarrays by "
         "return_index|return_inverse|return_counts",
         "The distinct elements, or slices along an axis, sorted; with any of the flags, a tuple that has those parts "
         "of `unique_all` too.",
         unique},
        {"unique_values(x: array, /) -> array", "The distinct elements, sorted. Every NaN is distinct.",
         [](handle array) { return detail::unique(std::move(array), false); }},
        {"unique_counts(x: array, /) -> UniqueCountsResult(values, counts)",
         "The distinct elements, and how often each occurs.", detail::unique_counts},
        {"unique_inverse(x: array, /) -> UniqueInverseResult(values, inverse_indices)",
         "The distinct elements, and the positions among them from which `take` rebuilds the array.",
         [](handle array) { return unique(std::move(array), false, true, false, none, false, true); }},
        {"unique_all(x: array, /) -> UniqueAllResult(values, indices, inverse_indices, counts)",
         "The distinct elements, where each first occurs, the place among them of each element, and their counts.",
         [](handle array) { return unique(std::move(array), true, true, true, none, false, true); }},
        {"union1d(ar1: array, ar2: array) -> array", "The values that are in either array, sorted.", detail::union1d},
        {"intersect1d(ar1: array, ar2: array, assume_unique: bool = False, return_indices: bool = False) -> array, or "
         "arrays by return_indices",
         "The values that are in both, sorted; with `return_indices`, also where each first occurs in either.",
         intersect1d},
        {"setdiff1d(ar1: array, ar2: array, assume_unique: bool = False) -> array",
         "The values of `ar1` that are not in `ar2`, sorted; with `assume_unique`, in their own order.",
         detail::setdiff1d},
        {"setxor1d(ar1: array, ar2: array, assume_unique: bool = False) -> array",
         "The values that are in exactly one of the two, sorted.", detail::setxor1d},
    };
}

}  // namespace lazy::registry
