#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <lazy_array/detail/axis_options.hpp>
#include <lazy_array/operators.hpp>

// Running folds. An operator must be associative; it need not commute. Each function takes options, or just the axis.
namespace lazy {

/// The keywords of a scan: `cumsum(a, {.axis = 1})`.
struct scan_options {
    detail::designated_only tag = {};
    /// Without one, the result has one axis and follows row-major order.
    detail::optional_integer axis = none;
    /// The scan starts afresh wherever this mask, of the array's shape, is true.
    std::optional<any_array> heads = {};
};

namespace detail {

handle cumulate(op operation, handle array, const scan_options& options, std::optional<dtype> type);
/// The elements are converted to the type of the function's parameters.
handle scan_with(const traced_function& combine, handle array, std::optional<operand> initial, bool exclusive,
                 const scan_options& options);

template <class R, class T>
auto cumulate_as(op operation, lazy_array<T>&& array, const scan_options& options) {
    if constexpr (std::is_void_v<R>) {
        return lazy_array<retyped_t<sum_type, T>>(unchecked, cumulate(operation, std::move(array), options, {}));
    } else {
        return lazy_array<R>(unchecked, cumulate(operation, std::move(array), options, dtype::of<R>()));
    }
}

template <class T, class V, class F>
auto scan_from(lazy_array<T>&& array, V&& initial, const F& function, bool exclusive, const scan_options& options) {
    using R = promoted_t<lazy_array<T>, V>;
    operand start(std::forward<V>(initial));
    const dtype type = fold_type(array, start);
    return lazy_array<R>(unchecked, scan_with(trace<R, R>(function, type, type), std::move(array), std::move(start),
                                              exclusive, options));
}

}  // namespace detail

/// The running sums. Narrow integers widen to 64 bits, unless `R` chooses the type.
template <class R = void, class T, detail::axis_or<scan_options> Axis = scan_options>
auto cumsum(lazy_array<T> array, const Axis& axis = {}) {
    return detail::cumulate_as<R>(detail::op::add, std::move(array), detail::options_from<scan_options>(axis));
}
/// The running products, in the same type as `cumsum` gives.
template <class R = void, class T, detail::axis_or<scan_options> Axis = scan_options>
auto cumprod(lazy_array<T> array, const Axis& axis = {}) {
    return detail::cumulate_as<R>(detail::op::multiply, std::move(array), detail::options_from<scan_options>(axis));
}

/// `x0, op(x0, x1), op(op(x0, x1), x2), ...`, in the type of the elements.
template <class T, class F = decltype(ops::plus), detail::axis_or<scan_options> Axis = scan_options>
requires(!detail::operand_like<F>) lazy_array<T> inclusive_scan(lazy_array<T> array, const F& op = {},
                                                                const Axis& axis = {}) {
    const detail::traced_function combine = detail::trace<T, T>(op, array.dtype(), array.dtype());
    return {detail::unchecked,
            detail::scan_with(combine, std::move(array), {}, false, detail::options_from<scan_options>(axis))};
}
/// `op(initial, x0), op(op(initial, x0), x1), ...`, in the type that the elements and `initial` promote to.
template <class T, detail::operand_like V, class F, detail::axis_or<scan_options> Axis = scan_options>
auto inclusive_scan(lazy_array<T> array, V&& initial, const F& op, const Axis& axis = {}) {
    return detail::scan_from(std::move(array), std::forward<V>(initial), op, false,
                             detail::options_from<scan_options>(axis));
}
/// `initial, op(initial, x0), ...`, without the last element.
template <class T, detail::operand_like V, class F = decltype(ops::plus),
          detail::axis_or<scan_options> Axis = scan_options>
auto exclusive_scan(lazy_array<T> array, V&& initial, const F& op = {}, const Axis& axis = {}) {
    return detail::scan_from(std::move(array), std::forward<V>(initial), op, true,
                             detail::options_from<scan_options>(axis));
}
/// An inclusive scan that starts afresh wherever `heads` is true.
template <class T, class F = decltype(ops::plus)>
lazy_array<T> segmented_scan(lazy_array<T> array, any_array heads, const F& op = {}) {
    return lazy::inclusive_scan(std::move(array), op, {.heads = std::move(heads)});
}

}  // namespace lazy
