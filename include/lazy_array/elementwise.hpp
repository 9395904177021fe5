#pragma once

#include <utility>

#include <lazy_array/formula.hpp>

// Every function here takes arrays, host scalars and formulas, broadcasts them, and follows NumPy 2's type rules.
namespace lazy {

#define LAZY_ARRAY_UNARY_AS(function, name)           \
    template <class X>                                \
    requires detail::operands_of<detail::op::name, X> \
    constexpr auto function(X&& x) { return detail::elementwise<detail::op::name>(std::forward<X>(x)); }
#define LAZY_ARRAY_BINARY_AS(function, name)                                                  \
    template <class X, class Y>                                                               \
    requires detail::operands_of<detail::op::name, X, Y>                                      \
    constexpr auto function(X&& x, Y&& y) {                                                   \
        return detail::elementwise<detail::op::name>(std::forward<X>(x), std::forward<Y>(y)); \
    }
#define LAZY_ARRAY_TERNARY(name)                                                                                  \
    template <class X, class Y, class Z>                                                                          \
    requires detail::operands_of<detail::op::name, X, Y, Z>                                                       \
    constexpr auto name(X&& x, Y&& y, Z&& z) {                                                                    \
        return detail::elementwise<detail::op::name>(std::forward<X>(x), std::forward<Y>(y), std::forward<Z>(z)); \
    }
#define LAZY_ARRAY_UNARY(name) LAZY_ARRAY_UNARY_AS(name, name)
#define LAZY_ARRAY_BINARY(name) LAZY_ARRAY_BINARY_AS(name, name)

/// `-x`.
LAZY_ARRAY_UNARY(negative)
/// `+x`.
LAZY_ARRAY_UNARY(positive)
/// The absolute value; for a complex number, its modulus.
LAZY_ARRAY_UNARY(abs)
/// -1, 0 or 1; NaN for NaN.
LAZY_ARRAY_UNARY(sign)
/// `x * x`.
LAZY_ARRAY_UNARY(square)
/// `1 / x`, in the type of `x`.
LAZY_ARRAY_UNARY(reciprocal)
/// Rounds down.
LAZY_ARRAY_UNARY(floor)
/// Rounds up.
LAZY_ARRAY_UNARY(ceil)
/// Rounds toward zero.
LAZY_ARRAY_UNARY(trunc)
/// Rounds to the nearest whole number, ties to even.
LAZY_ARRAY_UNARY(round)
/// The square root.
LAZY_ARRAY_UNARY(sqrt)
/// `1 / sqrt(x)`.
LAZY_ARRAY_UNARY(rsqrt)
/// The cube root.
LAZY_ARRAY_UNARY(cbrt)
/// e to the power `x`.
LAZY_ARRAY_UNARY(exp)
/// 2 to the power `x`.
LAZY_ARRAY_UNARY(exp2)
/// `exp(x) - 1`, accurate near zero.
LAZY_ARRAY_UNARY(expm1)
/// The natural logarithm.
LAZY_ARRAY_UNARY(log)
/// The logarithm to base 2.
LAZY_ARRAY_UNARY(log2)
/// The logarithm to base 10.
LAZY_ARRAY_UNARY(log10)
/// `log(1 + x)`, accurate near zero.
LAZY_ARRAY_UNARY(log1p)
/// The sine.
LAZY_ARRAY_UNARY(sin)
/// The cosine.
LAZY_ARRAY_UNARY(cos)
/// The tangent.
LAZY_ARRAY_UNARY(tan)
/// The inverse sine.
LAZY_ARRAY_UNARY(asin)
/// The inverse cosine.
LAZY_ARRAY_UNARY(acos)
/// The inverse tangent.
LAZY_ARRAY_UNARY(atan)
/// The hyperbolic sine.
LAZY_ARRAY_UNARY(sinh)
/// The hyperbolic cosine.
LAZY_ARRAY_UNARY(cosh)
/// The hyperbolic tangent.
LAZY_ARRAY_UNARY(tanh)
/// The inverse hyperbolic sine.
LAZY_ARRAY_UNARY(asinh)
/// The inverse hyperbolic cosine.
LAZY_ARRAY_UNARY(acosh)
/// The inverse hyperbolic tangent.
LAZY_ARRAY_UNARY(atanh)
/// The error function.
LAZY_ARRAY_UNARY(erf)
/// `1 - erf(x)`, accurate for large `x`.
LAZY_ARRAY_UNARY(erfc)
/// Whether `x` is NaN.
LAZY_ARRAY_UNARY(isnan)
/// Whether `x` is infinite.
LAZY_ARRAY_UNARY(isinf)
/// Whether `x` is neither infinite nor NaN.
LAZY_ARRAY_UNARY(isfinite)
/// Whether the sign bit is set.
LAZY_ARRAY_UNARY(signbit)
/// `!x`.
LAZY_ARRAY_UNARY(logical_not)
/// `~x`.
LAZY_ARRAY_UNARY(invert)

/// `x + y`. Integers wrap.
LAZY_ARRAY_BINARY(add)
/// `x - y`.
LAZY_ARRAY_BINARY(subtract)
/// `x * y`.
LAZY_ARRAY_BINARY(multiply)
/// `x / y`: true division, also of integers.
LAZY_ARRAY_BINARY(divide)
/// Python's `x // y`. An integer divided by zero gives 0.
LAZY_ARRAY_BINARY(floor_divide)
/// `x % y`, with the sign of `y`. An integer modulo zero gives 0.
LAZY_ARRAY_BINARY(remainder)
/// C's remainder, with the sign of `x`.
LAZY_ARRAY_BINARY(fmod)
/// `x` to the power `y`.
LAZY_ARRAY_BINARY(pow)
/// The smaller of two; NaN if either is.
LAZY_ARRAY_BINARY(minimum)
/// The larger of two; NaN if either is.
LAZY_ARRAY_BINARY(maximum)
/// The smaller of two, passing over a NaN.
LAZY_ARRAY_BINARY(fmin)
/// The larger of two, passing over a NaN.
LAZY_ARRAY_BINARY(fmax)
/// `log(exp(x) + exp(y))` without overflow.
LAZY_ARRAY_BINARY(logaddexp)
/// The angle of the point whose ordinate is the first operand.
LAZY_ARRAY_BINARY(atan2)
/// `sqrt(x * x + y * y)` without overflow.
LAZY_ARRAY_BINARY(hypot)
/// `x` with the sign of `y`.
LAZY_ARRAY_BINARY(copysign)
/// The next float after `x` toward `y`.
LAZY_ARRAY_BINARY(nextafter)
/// `x == y`.
LAZY_ARRAY_BINARY(equal)
/// `x != y`.
LAZY_ARRAY_BINARY(not_equal)
/// `x < y`. Integers of any two types compare exactly.
LAZY_ARRAY_BINARY(less)
/// `x <= y`.
LAZY_ARRAY_BINARY(less_equal)
/// `x > y`.
LAZY_ARRAY_BINARY(greater)
/// `x >= y`.
LAZY_ARRAY_BINARY(greater_equal)
/// `x && y`; both sides are computed.
LAZY_ARRAY_BINARY(logical_and)
/// `x || y`; both sides are computed.
LAZY_ARRAY_BINARY(logical_or)
/// Whether exactly one is true.
LAZY_ARRAY_BINARY(logical_xor)
/// `x & y`.
LAZY_ARRAY_BINARY(bitwise_and)
/// `x | y`.
LAZY_ARRAY_BINARY(bitwise_or)
/// `x ^ y`.
LAZY_ARRAY_BINARY(bitwise_xor)
/// `x << y`. A count outside the type's width shifts every bit out.
LAZY_ARRAY_BINARY(left_shift)
/// `x >> y`, keeping the sign.
LAZY_ARRAY_BINARY(right_shift)

/// `x * y + z`, rounded once.
LAZY_ARRAY_TERNARY(fma)
/// `y` where `x` is true, else `z`.
LAZY_ARRAY_TERNARY(where)

/// Other names that NumPy or the array API standard has for the functions above.
LAZY_ARRAY_UNARY_AS(absolute, abs)
LAZY_ARRAY_UNARY_AS(rint, round)
LAZY_ARRAY_UNARY_AS(arcsin, asin)
LAZY_ARRAY_UNARY_AS(arccos, acos)
LAZY_ARRAY_UNARY_AS(arctan, atan)
LAZY_ARRAY_UNARY_AS(arcsinh, asinh)
LAZY_ARRAY_UNARY_AS(arccosh, acosh)
LAZY_ARRAY_UNARY_AS(arctanh, atanh)
LAZY_ARRAY_UNARY_AS(bitwise_invert, invert)
LAZY_ARRAY_UNARY_AS(bitwise_not, invert)
LAZY_ARRAY_BINARY_AS(true_divide, divide)
LAZY_ARRAY_BINARY_AS(mod, remainder)
LAZY_ARRAY_BINARY_AS(power, pow)
LAZY_ARRAY_BINARY_AS(arctan2, atan2)
LAZY_ARRAY_BINARY_AS(bitwise_left_shift, left_shift)
LAZY_ARRAY_BINARY_AS(bitwise_right_shift, right_shift)

/// The operators, each with the meaning of the function that it names.
LAZY_ARRAY_UNARY_AS(operator-, negative)
LAZY_ARRAY_UNARY_AS(operator+, positive)
LAZY_ARRAY_UNARY_AS(operator!, logical_not)
LAZY_ARRAY_UNARY_AS(operator~, invert)
LAZY_ARRAY_BINARY_AS(operator+, add)
LAZY_ARRAY_BINARY_AS(operator-, subtract)
LAZY_ARRAY_BINARY_AS(operator*, multiply)
LAZY_ARRAY_BINARY_AS(operator/, divide)
LAZY_ARRAY_BINARY_AS(operator%, remainder)
LAZY_ARRAY_BINARY_AS(operator==, equal)
LAZY_ARRAY_BINARY_AS(operator!=, not_equal)
LAZY_ARRAY_BINARY_AS(operator<, less)
LAZY_ARRAY_BINARY_AS(operator<=, less_equal)
LAZY_ARRAY_BINARY_AS(operator>, greater)
LAZY_ARRAY_BINARY_AS(operator>=, greater_equal)
LAZY_ARRAY_BINARY_AS(operator&&, logical_and)
LAZY_ARRAY_BINARY_AS(operator||, logical_or)
LAZY_ARRAY_BINARY_AS(operator&, bitwise_and)
LAZY_ARRAY_BINARY_AS(operator|, bitwise_or)
LAZY_ARRAY_BINARY_AS(operator^, bitwise_xor)
LAZY_ARRAY_BINARY_AS(operator<<, left_shift)
LAZY_ARRAY_BINARY_AS(operator>>, right_shift)

#undef LAZY_ARRAY_UNARY
#undef LAZY_ARRAY_UNARY_AS
#undef LAZY_ARRAY_BINARY
#undef LAZY_ARRAY_BINARY_AS
#undef LAZY_ARRAY_TERNARY

namespace detail {

/// A bound of `clip`. Like NumPy, it passes over an integer bound that lies beyond the array's type.
handle clip_to(op side, handle array, operand bound);

template <op Side, class X, class Bound>
constexpr auto clip_side(X&& x, Bound&& bound) {
    if constexpr (std::is_same_v<std::remove_cvref_t<Bound>, none_t>) {
        return std::decay_t<X>(std::forward<X>(x));
    } else if constexpr (array_operands<Side, X, Bound> && array_like<X>) {
        return decltype(elementwise<Side>(x, bound))(unchecked,
                                                     clip_to(Side, std::forward<X>(x), std::forward<Bound>(bound)));
    } else {
        return elementwise<Side>(std::forward<X>(x), std::forward<Bound>(bound));
    }
}

}  // namespace detail

/// `x` held between two bounds, either of which may be `none`.
template <class X, class Low, class High>
requires detail::array_like<X> || detail::formula_like<X>
constexpr auto clip(X&& x, Low&& low, High&& high) {
    return detail::clip_side<detail::op::minimum>(
        detail::clip_side<detail::op::maximum>(std::forward<X>(x), std::forward<Low>(low)), std::forward<High>(high));
}

/// The values converted to another type.
template <class U, class T>
lazy_array<U> astype(lazy_array<T> array) {
    return std::move(array).template astype<U>();
}
inline any_array astype(any_array array, dtype type) { return std::move(array).astype(type); }

/// While one lives, the expressions that this thread builds may trade the last bits for speed: products are fused
/// into sums, and on a GPU float32 division, roots, exponentials, logarithms, sine and cosine use its fast units.
class fast_math {
public:
    explicit fast_math(bool enabled = true) noexcept;
    fast_math(const fast_math&) = delete;
    fast_math& operator=(const fast_math&) = delete;
    ~fast_math();

private:
    bool outer_;
};

}  // namespace lazy
