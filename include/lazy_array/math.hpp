#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/formula.hpp>

// Elementwise functions that are composed of several ops. Integers become the smallest float that holds them.
namespace lazy {
namespace detail {

/// NumPy's `rint`, which gives floats for integers too.
handle rint_as_float(handle array);
handle round_to_places(handle array, std::int64_t decimals);
handle absolute_float(handle array);
std::pair<handle, handle> divmod(operand x1, operand x2);
handle deg2rad(handle array);
handle rad2deg(handle array);
handle sinc(handle array);
std::pair<handle, handle> modf(handle array);
handle heaviside(operand x, operand at_zero);
handle float_power(operand x1, operand x2);
handle logaddexp2(operand x1, operand x2);
handle gcd(operand x1, operand x2);
handle lcm(operand x1, operand x2);

template <class T>
using inexact_array = lazy_array<retyped_t<inexact_of, T>>;

}  // namespace detail

/// Rounds to so many places after the point, or if that is negative, before it. Ties go to even. Keeps the type.
template <class T>
requires(!std::is_same_v<T, bool>) lazy_array<T> round(lazy_array<T> array, std::int64_t decimals) {
    return {detail::unchecked, detail::round_to_places(std::move(array), decimals)};
}
/// The absolute value of real numbers, as a float.
template <class T>
detail::inexact_array<T> fabs(lazy_array<T> array) {
    return {detail::unchecked, detail::absolute_float(std::move(array))};
}
/// The pair of `floor_divide(x1, x2)` and `x1 % x2`.
template <class X, class Y>
requires detail::array_operands<detail::op::remainder, X, Y>
auto divmod(X&& x1, Y&& x2) {
    using result = lazy_array<detail::result_t<detail::op::remainder, X, Y>>;
    auto [quotient, rest] = detail::divmod(std::forward<X>(x1), std::forward<Y>(x2));
    return std::pair(result(detail::unchecked, std::move(quotient)), result(detail::unchecked, std::move(rest)));
}
/// Degrees as radians.
template <class T>
detail::inexact_array<T> deg2rad(lazy_array<T> array) {
    return {detail::unchecked, detail::deg2rad(std::move(array))};
}
template <class T>
detail::inexact_array<T> radians(lazy_array<T> array) {
    return lazy::deg2rad(std::move(array));
}
/// Radians as degrees.
template <class T>
detail::inexact_array<T> rad2deg(lazy_array<T> array) {
    return {detail::unchecked, detail::rad2deg(std::move(array))};
}
template <class T>
detail::inexact_array<T> degrees(lazy_array<T> array) {
    return lazy::rad2deg(std::move(array));
}
/// `sin(pi x) / (pi x)`, and 1 at 0; double for integers.
template <class T>
lazy_array<detail::retyped_t<detail::mean_type, T>> sinc(lazy_array<T> array) {
    return {detail::unchecked, detail::sinc(std::move(array))};
}
/// Rounds toward zero, as `trunc` does.
template <class T>
lazy_array<T> fix(lazy_array<T> array) {
    return detail::elementwise<detail::op::trunc>(std::move(array));
}
/// The pair of the fractional and the whole parts, both with the sign of the number.
template <class T>
std::pair<detail::inexact_array<T>, detail::inexact_array<T>> modf(lazy_array<T> array) {
    auto [fraction, whole] = detail::modf(std::move(array));
    return {{detail::unchecked, std::move(fraction)}, {detail::unchecked, std::move(whole)}};
}

// `like` is an op that takes the same operands.
#define LAZY_ARRAY_COMPOSED(name, like, ...)                                                                       \
    template <class X, class Y>                                                                                    \
    requires detail::array_operands<detail::op::like, X, Y>                                                        \
    auto name(X&& x1, Y&& x2) {                                                                                    \
        using result = detail::result_t<detail::op::like, X, Y>;                                                   \
        return lazy_array<__VA_ARGS__>(detail::unchecked, detail::name(std::forward<X>(x1), std::forward<Y>(x2))); \
    }
/// 0 where `x1` is negative, 1 where it is positive, and `x2` where it is zero.
LAZY_ARRAY_COMPOSED(heaviside, copysign, result)
/// `pow` in double precision, whatever the operands' types.
LAZY_ARRAY_COMPOSED(float_power, pow, detail::common_t<lazy_array<result>, lazy_array<double>>)
/// `log2(exp2(x1) + exp2(x2))` without overflow.
LAZY_ARRAY_COMPOSED(logaddexp2, logaddexp, result)
/// The greatest common divisor of the magnitudes of integers.
LAZY_ARRAY_COMPOSED(gcd, bitwise_and, result)
/// Their least common multiple.
LAZY_ARRAY_COMPOSED(lcm, bitwise_and, result)
#undef LAZY_ARRAY_COMPOSED

}  // namespace lazy
