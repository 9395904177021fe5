#pragma once

#include <cstdint>
#include <utility>

#include <lazy_array/math.hpp>

// Functions of the bits that numbers are made of. They fuse with the work around them.
namespace lazy {

/// Which of a byte's bits comes first: the highest or the lowest.
enum class bit_order { big, little };

/// NumPy's keywords for `packbits` and `unpackbits`.
struct bit_options {
    detail::designated_only tag = {};
    /// Without one, the result has one axis.
    detail::optional_integer axis = none;
    /// For `unpackbits`: how many bits to give, or if it is negative, to leave off the end.
    detail::optional_integer count = none;
    bit_order bitorder = bit_order::big;
};

namespace detail {

handle byteswap(handle array);
std::pair<handle, handle> frexp(handle array);
handle ldexp(operand x, operand exponents);
handle spacing(handle array);
handle bitwise_count(handle array);
handle packbits(handle array, const bit_options& options);
handle unpackbits(handle array, const bit_options& options);

}  // namespace detail

/// NumPy's `a.view(dtype)`, as a value: the same bytes as elements of `U`. If that has another size, the last axis
/// takes up the difference.
template <class U, class T>
lazy_array<U> reinterpret(lazy_array<T> array) {
    return {detail::unchecked, detail::read_part(std::move(array), detail::retype_step{dtype::of<U>()})};
}
inline any_array reinterpret(any_array array, dtype type) {
    return {detail::unchecked, detail::read_part(std::move(array), detail::retype_step{type})};
}
/// Each number with its bytes in reverse order.
template <class T>
lazy_array<T> byteswap(lazy_array<T> array) {
    return {detail::unchecked, detail::byteswap(std::move(array))};
}

/// The pair of a fraction, from 0.5 up to 1 in magnitude, and the power of two that it is multiplied by.
template <class T>
std::pair<detail::inexact_array<T>, lazy_array<std::int32_t>> frexp(lazy_array<T> array) {
    auto [fraction, exponent] = detail::frexp(std::move(array));
    return {{detail::unchecked, std::move(fraction)}, {detail::unchecked, std::move(exponent)}};
}
/// `x` times two to an integer power, rounded once.
template <class X, class N>
requires detail::array_operands<detail::op::add, X, N>
auto ldexp(X&& x, N&& exponent) {
    return detail::result_as<detail::retyped_t<detail::inexact_of, detail::common_t<X>>>(
        detail::ldexp(std::forward<X>(x), std::forward<N>(exponent)));
}
/// The distance from each float to the next one away from zero, with its sign.
template <class T>
detail::inexact_array<T> spacing(lazy_array<T> array) {
    return {detail::unchecked, detail::spacing(std::move(array))};
}

/// How many bits of each integer's magnitude are set.
template <class T>
lazy_array<std::uint8_t> bitwise_count(lazy_array<T> array) {
    return {detail::unchecked, detail::bitwise_count(std::move(array))};
}
/// A byte for every eight integers or bools, with a bit for whether each is not zero. Zeros fill the last byte.
template <class T>
lazy_array<std::uint8_t> packbits(lazy_array<T> array, const bit_options& options = {}) {
    return {detail::unchecked, detail::packbits(std::move(array), options)};
}
/// The bits of `uint8` elements, as 0 and 1.
template <class T>
lazy_array<std::uint8_t> unpackbits(lazy_array<T> array, const bit_options& options = {}) {
    return {detail::unchecked, detail::unpackbits(std::move(array), options)};
}

}  // namespace lazy
