#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/comparison.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/elementwise.hpp>

// Telling the cases of an element apart, and giving each case its value.
namespace lazy {

/// What `nan_to_num` puts in: numbers, or arrays that broadcast. The defaults are 0 and the largest finite numbers.
struct replacements {
    detail::designated_only tag = {};
    detail::operand nan = 0.0;
    std::optional<detail::operand> posinf = {};
    std::optional<detail::operand> neginf = {};
};

namespace detail {

handle isposinf(handle array);
handle isneginf(handle array);
handle isnat(handle array);
handle iscomplex(handle array);
handle real_if_close(handle array, double tolerance);
handle array_equiv(handle a, handle b);
handle nan_to_num(handle array, replacements values);
handle select_case(std::vector<handle> conditions, std::vector<operand> choices, operand otherwise);
handle isclose_within(operand a, operand b, operand rtol, operand atol, bool equal_nan);

template <class X>
using truth_array = lazy_array<result_t<op::isinf, X>>;

}  // namespace detail

/// Whether each real number is plus infinity.
template <class T>
detail::truth_array<lazy_array<T>> isposinf(lazy_array<T> array) {
    return {detail::unchecked, detail::isposinf(std::move(array))};
}
/// Whether each real number is minus infinity.
template <class T>
detail::truth_array<lazy_array<T>> isneginf(lazy_array<T> array) {
    return {detail::unchecked, detail::isneginf(std::move(array))};
}
/// Whether each date or duration is NaT.
inline lazy_array<bool> isnat(any_array array) { return {detail::unchecked, detail::isnat(std::move(array))}; }
/// Whether each element has an imaginary part that is not zero.
template <class T>
lazy_array<bool> iscomplex(lazy_array<T> array) {
    return {detail::unchecked, detail::iscomplex(std::move(array))};
}
/// Whether it has none.
template <class T>
lazy_array<bool> isreal(lazy_array<T> array) {
    return detail::elementwise<detail::op::logical_not>(lazy::iscomplex(std::move(array)));
}
/// The real parts, if every imaginary part is below `tol` epsilons, or below a `tol` of at most 1; else the array.
/// Waits to see which.
inline any_array real_if_close(any_array array, double tol = 100) {
    return {detail::unchecked, detail::real_if_close(std::move(array), tol)};
}
/// Whether the arrays broadcast together and are equal everywhere.
template <class T, class U>
lazy_array<bool> array_equiv(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::array_equiv(std::move(a), std::move(b))};
}

/// The values with NaN and the infinities replaced: `nan_to_num(a, {.nan = -1})`.
template <class T>
lazy_array<T> nan_to_num(lazy_array<T> array, replacements values = {}) {
    return {detail::unchecked, detail::nan_to_num(std::move(array), std::move(values))};
}

/// For each element, the choice that goes with the first true condition:
/// `lazy::select({x < 0, x > 1}, {-x, x * x}, 0)`.
template <class T, std::size_t N, detail::operand_like V = int>
lazy_array<detail::common_t<lazy_array<T>, V>> select(std::vector<any_array> conditions, lazy_array<T> (&&choices)[N],
                                                      V&& otherwise = 0) {
    std::vector<detail::operand> list;
    for (lazy_array<T>& each : choices) list.emplace_back(std::move(each));
    return {detail::unchecked,
            detail::select_case(detail::moved_handles(conditions), std::move(list), std::forward<V>(otherwise))};
}
/// The same for choices of several element types, or with numbers among them.
inline any_array select(std::vector<any_array> conditions, std::vector<detail::operand> choices,
                        detail::operand otherwise = 0) {
    return {detail::unchecked,
            detail::select_case(detail::moved_handles(conditions), std::move(choices), std::move(otherwise))};
}
/// Each piece where its condition is true, the last such winning; elsewhere a further piece, or 0. A piece is a number,
/// or a function of the elements that it is for: `piecewise(x, {x < 0, x > 1}, -_1, 1.0, _1 * _1)`.
template <class T, std::size_t N, class... Pieces>
requires(sizeof...(Pieces) == N || sizeof...(Pieces) == N + 1)
    lazy_array<T> piecewise(const lazy_array<T>& x, const lazy_array<bool> (&conditions)[N], const Pieces&... pieces) {
    lazy_array<T> result = zeros_like(x);
    lazy_array<bool> is_left = full(x.shape(), true);
    std::size_t next = 0;
    const auto add = [&]<class Piece>(const Piece& piece) {
        const lazy_array<bool> mask =
            next < N ? lazy_array<bool>(conditions[next++] && full(x.shape(), true)) : is_left;
        is_left = is_left && !mask;
        if constexpr (detail::operand_like<Piece>) {
            result(mask) = piece;
        } else {
            result(mask) = piece(x(mask));
        }
    };
    (add(pieces), ...);
    return result;
}

/// `isclose` with tolerances that may be arrays, in NumPy's order.
template <class A, class B>
requires detail::array_operands<detail::op::equal, A, B>
auto isclose(A&& a, B&& b, detail::operand rtol, detail::operand atol, bool equal_nan = false) {
    return lazy_array<detail::result_t<detail::op::equal, A, B>>(
        detail::unchecked,
        detail::isclose_within(std::forward<A>(a), std::forward<B>(b), std::move(rtol), std::move(atol), equal_nan));
}

}  // namespace lazy
