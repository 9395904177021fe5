#include <lazy_array/scan.hpp>
#include <lazy_array/segments.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/registry/operators.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

/// With `out` and no `dtype`, NumPy computes in the type that the elements and `out` have in common.
optional_type running_type(const handle& array, optional_type type, const optional_array& out) {
    return out && !type ? promote_types(array.dtype(), out->dtype()) : type;
}

/// Unlike an elementwise function's, a scan's `out` may be of any type.
handle fitted(handle result, const optional_array& out) {
    return out ? detail::astype(std::move(result), out->dtype()) : std::move(result);
}

template <detail::op Operation>
handle cumulate(handle array, optional_integer axis, optional_type type, const optional_array& out) {
    type = running_type(array, type, out);
    return fitted(detail::cumulate(Operation, std::move(array), {.axis = axis}, type), out);
}

template <detail::op Operation>
handle cumulate_numbers(handle array, optional_integer axis, optional_type type, const optional_array& out) {
    return cumulate<Operation>(detail::without_nans(std::move(array), Operation == detail::op::multiply), axis, type,
                               out);
}

template <detail::op Operation>
handle cumulative(handle array, optional_integer axis, optional_type type, bool with_initial,
                  const optional_array& out) {
    type = running_type(array, type, out);
    return fitted(
        detail::cumulative(Operation, std::move(array), {.axis = axis, .include_initial = with_initial}, type), out);
}

/// The operator on two values of the type that the elements and `initial` promote to.
detail::traced_function folding(const callback& combine, const handle& array, const optional_operand& initial) {
    return trace_pair(combine, initial ? detail::fold_type(array, *initial) : array.dtype());
}

handle scan(handle array, const callback& combine, optional_operand initial, bool exclusive,
            const scan_options& options) {
    const detail::traced_function traced = folding(combine, array, initial);
    return detail::scan_with(traced, std::move(array), std::move(initial), exclusive, options);
}

handle reduce(handle array, optional_operand initial, const callback& combine, const axes& axis, bool keepdims) {
    const detail::traced_function traced = folding(combine, array, initial);
    return detail::reduce_with(traced, std::move(array), std::move(initial), {.axis = axis, .keepdims = keepdims});
}

handle segmented_reduce(handle values, handle starts, handle ends, operand initial, const callback& combine) {
    const detail::traced_function traced = folding(combine, values, initial);
    return detail::segmented_reduce(traced, std::move(values), std::move(starts), std::move(ends), std::move(initial));
}

outcome reduce_by_key(handle keys, handle values, const callback& combine, const std::optional<callback>& equal) {
    const detail::traced_function traced = trace_pair(combine, values.dtype());
    const detail::comparison same = trace_comparison(equal, keys.dtype());
    return detail::reduce_by_key(traced, std::move(keys), std::move(values), same);
}

}  // namespace

std::vector<row> fold_rows() {
    return {
        {"cumsum(a|a: array, /, axis: int = None, dtype: dtype = None, out: out = None) -> array",
         "The running sums along an axis, or in row-major order. Narrow integers widen to 64 bits.",
         cumulate<detail::op::add>},
        {"cumprod(a|a: array, /, axis: int = None, dtype: dtype = None, out: out = None) -> array",
         "The running products along an axis, or in row-major order. Narrow integers widen to 64 bits.",
         cumulate<detail::op::multiply>},
        {"nancumsum(a|a: array, /, axis: int = None, dtype: dtype = None, out: out = None) -> array",
         "`cumsum` that passes over NaNs.", cumulate_numbers<detail::op::add>},
        {"nancumprod(a|a: array, /, axis: int = None, dtype: dtype = None, out: out = None) -> array",
         "`cumprod` that passes over NaNs.", cumulate_numbers<detail::op::multiply>},
        {"cumulative_sum(x: array, /, *, axis: int = None, dtype: dtype = None, out: out = None, "
         "include_initial: bool = False) -> array",
         "The running sums along an axis, after a 0 if `include_initial` is set.", cumulative<detail::op::add>},
        {"cumulative_prod(x: array, /, *, axis: int = None, dtype: dtype = None, out: out = None, "
         "include_initial: bool = False) -> array",
         "The running products along an axis, after a 1 if `include_initial` is set.",
         cumulative<detail::op::multiply>},
        {"inclusive_scan(x: array, /, op: function = 'add', axis: int = None, *, initial: operand = None, "
         "heads: array = None) -> array",
         "`x0, op(x0, x1), op(op(x0, x1), x2), ...` for an associative operator. It starts afresh wherever the mask "
         "`heads` is true.",
         [](handle array, const callback& combine, optional_integer axis, optional_operand initial,
            optional_array heads) {
             return scan(std::move(array), combine, std::move(initial), false,
                         {.axis = axis, .heads = std::move(heads)});
         }},
        {"exclusive_scan(x: array, /, initial: operand, op: function = 'add', axis: int = None, *, heads: array = None)"
         " -> array",
         "`initial, op(initial, x0), ...`, without the last element.",
         [](handle array, operand initial, const callback& combine, optional_integer axis, optional_array heads) {
             return scan(std::move(array), combine, std::move(initial), true,
                         {.axis = axis, .heads = std::move(heads)});
         }},
        {"segmented_scan(x: array, /, heads: array, op: function = 'add') -> array",
         "An inclusive scan that starts afresh wherever `heads` is true.",
         [](handle array, any_array heads, const callback& combine) {
             return scan(std::move(array), combine, {}, false, {.heads = std::move(heads)});
         }},
        {"reduce(x: array, /, initial: operand?, op: function, axis: axes = None, *, keepdims: bool = False) -> array",
         "`op(...op(op(initial, x0), x1)..., xn)` for an associative operator, which need not commute.", reduce},
        {"segmented_reduce(values: array, starts: array, ends: array, initial: operand, op: function = 'add') -> array",
         "For each `i`, the fold from `initial` of the elements from `starts[i]` up to `ends[i]`. Segments may "
         "overlap.",
         segmented_reduce},
        {"reduceat(values: array, starts: indices, initial: operand, op: function = 'add', axis: int = 0) -> array",
         "Along an axis, the folds from each start up to the next, or to the end. Where the next is no greater, the "
         "segment is the one element. `initial` is the operator's identity.",
         [](handle values, value starts, operand initial, const callback& combine, int64_t axis) {
             const detail::traced_function traced = folding(combine, values, initial);
             return detail::reduceat(traced, std::move(values), to_positions(std::move(starts)), std::move(initial),
                                     axis);
         }},
        {"reduce_by_key(keys: array, values: array, op: function = 'add', equal: function = None) -> Keyed(keys, "
         "values)",
         "For each run of equal neighbouring keys, its first key and the fold of its values.", reduce_by_key},
    };
}

}  // namespace lazy::registry
