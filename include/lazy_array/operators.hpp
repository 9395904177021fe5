#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

#include <lazy_array/detail/tracing.hpp>
#include <lazy_array/reductions.hpp>

// An operator is one of `lazy::ops`, a formula, a generic lambda, or a `cl_function`. It is traced once for each
// call that takes it; the scalars that it captures become kernel arguments.
namespace lazy {

/// The ready-made operators, under the names of <functional>.
namespace ops {
using placeholders::_1, placeholders::_2;
inline constexpr auto plus = _1 + _2;
inline constexpr auto minus = _1 - _2;
inline constexpr auto multiplies = _1 * _2;
inline constexpr auto divides = _1 / _2;
inline constexpr auto modulus = _1 % _2;
inline constexpr auto equal_to = _1 == _2;
inline constexpr auto not_equal_to = _1 != _2;
inline constexpr auto less = _1 < _2;
inline constexpr auto less_equal = _1 <= _2;
inline constexpr auto greater = _1 > _2;
inline constexpr auto greater_equal = _1 >= _2;
inline constexpr auto logical_and = _1 && _2;
inline constexpr auto logical_or = _1 || _2;
inline constexpr auto logical_not = !_1;
inline constexpr auto bit_and = _1 & _2;
inline constexpr auto bit_or = _1 | _2;
inline constexpr auto bit_xor = _1 ^ _2;
inline constexpr auto bit_not = ~_1;
inline constexpr auto negate = -_1;
inline constexpr auto identity = _1;
inline constexpr auto minimum = lazy::minimum(_1, _2);
inline constexpr auto maximum = lazy::maximum(_1, _2);
}  // namespace ops

namespace detail {

/// The int64 coordinates along one axis of `extents`, broadcast to it.
handle coordinates_along(const shape& extents, std::size_t axis);
/// The type that a fold of `array` from `initial` has.
dtype fold_type(const handle& array, const operand& initial);
handle reduce_with(const traced_function& combine, handle array, std::optional<operand> initial,
                   const reduce_options& options);

}  // namespace detail

/// `transform(a, b, ..., op)`: the operator applied to the elements of the arrays, which broadcast. If it gives a
/// tuple or a pair, the result is a tuple of arrays.
template <detail::array_like First, class... Rest>
auto transform(const First& first, const Rest&... rest) {
    const auto all = std::tie(first, rest...);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return detail::invoke(std::get<sizeof...(Rest)>(all), std::get<I>(all)...);
    }
    (std::index_sequence_for<Rest...>{});
}

/// The array whose element at (i, j, ...) is `op(i, j, ...)`; the indices are int64.
template <std::size_t Rank, class F>
auto generate(const detail::integer (&extents)[Rank], const F& op) {
    shape full;
    for (const detail::integer extent : extents) full.push_back(extent.value);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return detail::invoke(op, lazy_array<std::int64_t>(detail::unchecked, detail::coordinates_along(full, I))...);
    }
    (std::make_index_sequence<Rank>{});
}
template <std::integral I, class F>
auto generate(I count, const F& op) {
    return lazy::generate({detail::integer(count)}, op);
}

/// `op(...op(op(initial, x0), x1)..., xn)` for an associative operator, which need not commute. Of the options,
/// `axis` and `keepdims` apply. The result has the type that the elements and `initial` promote to.
template <class T, detail::operand_like V, class F>
auto reduce(lazy_array<T> array, V&& initial, const F& op, const reduce_options& options = {}) {
    using R = detail::promoted_t<lazy_array<T>, V>;
    detail::operand start(std::forward<V>(initial));
    const dtype type = detail::fold_type(array, start);
    return lazy_array<R>(detail::unchecked, detail::reduce_with(detail::trace<R, R>(op, type, type), std::move(array),
                                                                std::move(start), options));
}
template <class T, detail::operand_like V, class F, std::convertible_to<axes> Axes>
auto reduce(lazy_array<T> array, V&& initial, const F& op, const Axes& axis) {
    return lazy::reduce(std::move(array), std::forward<V>(initial), op, {.axis = axis});
}

/// An operator as a function of arrays, with the methods of a NumPy ufunc.
template <class F>
class ufunc {
public:
    explicit ufunc(F op) : op_(std::move(op)) {}

    /// Applies the operator to arrays and scalars, which broadcast. A scalar keeps its C++ type.
    template <detail::operand_like... A>
    auto operator()(A&&... operands) const {
        return detail::invoke(op_, detail::as_array(std::forward<A>(operands))...);
    }
    /// Folds along the axes, in order. Throws `shape_error` if they have no elements.
    template <class T>
    lazy_array<T> reduce(lazy_array<T> array, const axes& axis = 0) const {
        const detail::traced_function combine = detail::trace<T, T>(op_, array.dtype(), array.dtype());
        return {detail::unchecked, detail::reduce_with(combine, std::move(array), std::nullopt, {.axis = axis})};
    }
    /// The running folds along an axis.
    template <class T>
    auto accumulate(lazy_array<T> array, std::int64_t axis = 0) const {
        return inclusive_scan(std::move(array), op_, axis);
    }
    /// The operator on every pair; the result has the axes of `a` and then those of `b`.
    template <class T, class U>
    auto outer(lazy_array<T> a, const lazy_array<U>& b) const {
        shape extents = a.shape();
        extents.resize(extents.size() + static_cast<std::size_t>(b.ndim()), 1);
        return detail::invoke(op_, std::move(a).reshape(extents), b);
    }

private:
    F op_;
};

}  // namespace lazy
