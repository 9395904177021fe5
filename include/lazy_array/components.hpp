#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <lazy_array/array.hpp>

// Taking complex numbers, vectors and structs apart, and putting them together.
namespace lazy {
namespace detail {

handle real(handle array);
handle imag(handle array);
handle conj(handle array);
handle angle(handle array, bool degrees);
handle make_complex(operand real_part, operand imaginary_part);
/// Consumes the operands.
handle pack(dtype type, std::span<operand> fields);
handle component(handle array, std::int64_t position);
/// `count`, if it is not 0, is what the last extent must be.
handle to_vectors(handle array, int count);
handle from_vectors(handle array);
handle length(handle array);

constexpr type_id angle_type(type_id id) { return real_of(inexact_of(id)); }

template <class T>
concept vector_or_dynamic = vector_element<T> || std::is_same_v<T, dynamic>;
template <class T>
using component_t = typename vector_traits<T>::type;

}  // namespace detail

/// The real part; a real array itself. To write to it, assign to `z["real"]`.
template <class T>
lazy_array<detail::retyped_t<detail::real_of, T>> real(lazy_array<T> array) {
    return {detail::unchecked, detail::real(std::move(array))};
}
/// The imaginary part; zeros for a real array.
template <class T>
lazy_array<detail::retyped_t<detail::real_of, T>> imag(lazy_array<T> array) {
    return {detail::unchecked, detail::imag(std::move(array))};
}
/// The complex conjugate; a real array itself.
template <class T>
lazy_array<T> conj(lazy_array<T> array) {
    return {detail::unchecked, detail::conj(std::move(array))};
}
template <class T>
lazy_array<T> conjugate(lazy_array<T> array) {
    return conj(std::move(array));
}
/// The argument, from -pi to pi, or in degrees.
template <class T>
lazy_array<detail::retyped_t<detail::angle_type, T>> angle(lazy_array<T> array, bool degrees = false) {
    return {detail::unchecked, detail::angle(std::move(array), degrees)};
}
/// Complex numbers from two real arrays, or an array and a scalar. Unlike `x + y * 1i`, it keeps infinities and -0.
template <detail::operand_like X, detail::operand_like Y>
requires detail::array_like<X> || detail::array_like<Y>
auto make_complex(X&& real_part, Y&& imaginary_part) {
    return lazy_array<detail::retyped_t<detail::complex_of, detail::promoted_t<X, Y>>>(
        detail::unchecked, detail::make_complex(std::forward<X>(real_part), std::forward<Y>(imaginary_part)));
}

/// Structs, vectors or complex numbers from an array or a scalar for each field, in order: `pack<float4>(x, y, z, 1)`.
/// The fields broadcast together, and each is converted to its type.
template <detail::element T, detail::operand_like... Fields>
lazy_array<T> pack(Fields&&... fields) {
    detail::operand operands[] = {detail::operand(std::forward<Fields>(fields))...};
    return {detail::unchecked, detail::pack(dtype::of<T>(), operands)};
}
template <detail::operand_like... Fields>
any_array pack(dtype type, Fields&&... fields) {
    detail::operand operands[] = {detail::operand(std::forward<Fields>(fields))...};
    return {detail::unchecked, detail::pack(type, operands)};
}

/// One component of every vector, by position. `v[&float4::x]` and `v["x"]` go by name, and can be assigned to.
template <detail::vector_or_dynamic T>
lazy_array<detail::component_t<T>> component(lazy_array<T> vectors, std::int64_t position) {
    return {detail::unchecked, detail::component(std::move(vectors), position)};
}
/// An array of shape (..., N) as vectors of shape (...). Copies nothing.
template <int N, detail::number T>
lazy_array<vec<T, N>> to_vectors(lazy_array<T> array) {
    return {detail::unchecked, detail::to_vectors(std::move(array), N)};
}
inline any_array to_vectors(any_array array) { return {detail::unchecked, detail::to_vectors(std::move(array), 0)}; }
/// Vectors of N components as an array of shape (..., N). Copies nothing.
template <detail::vector_or_dynamic T>
lazy_array<detail::component_t<T>> from_vectors(lazy_array<T> vectors) {
    return {detail::unchecked, detail::from_vectors(std::move(vectors))};
}
/// The Euclidean length of each vector. `dot` gives the products of vectors.
template <detail::vector_or_dynamic T>
lazy_array<detail::retyped_t<detail::mean_type, detail::component_t<T>>> length(lazy_array<T> vectors) {
    return {detail::unchecked, detail::length(std::move(vectors))};
}

}  // namespace lazy
