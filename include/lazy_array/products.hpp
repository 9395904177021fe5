#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <lazy_array/array.hpp>

// Inner and outer products, and norms. Each sum is a reduction that fuses with its operands.
namespace lazy {

/// NumPy's keywords for `norm`: `norm(a, {.ord = 1, .axis = -1})`.
struct norm_options {
    detail::designated_only tag = {};
    /// Over one axis, any power, 0 or an infinity; over two, 1, -1 or an infinity. Default: Euclidean, or Frobenius.
    std::optional<double> ord = {};
    axes axis = {};
    bool keepdims = false;
};

namespace detail {

handle dot(handle a, handle b);
handle vdot(handle a, handle b);
handle vecdot(handle a, handle b, std::int64_t axis);
handle outer(handle a, handle b);
handle norm(handle array, const norm_options& options);

template <class T, class U>
using product_t = result_t<op::multiply, lazy_array<T>, lazy_array<U>>;

}  // namespace detail

/// The sum of products over the last axis of `a` and the last but one, or only one, of `b`.
/// For vector elements it is OpenCL's `dot`: one number for each pair of vectors.
template <class T, class U>
lazy_array<typename detail::vector_traits<detail::product_t<T, U>>::type> dot(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::dot(std::move(a), std::move(b))};
}
/// The sum of `conj(a) * b` over all elements in row-major order.
template <class T, class U>
lazy_array<detail::product_t<T, U>> vdot(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::vdot(std::move(a), std::move(b))};
}
/// The sum of `conj(a) * b` along one axis; the others broadcast.
template <class T, class U>
lazy_array<detail::product_t<T, U>> vecdot(lazy_array<T> a, lazy_array<U> b, std::int64_t axis = -1) {
    return {detail::unchecked, detail::vecdot(std::move(a), std::move(b), axis)};
}
/// The matrix of the products of each element of `a` with each of `b`.
template <class T, class U>
lazy_array<detail::product_t<T, U>> outer(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::outer(std::move(a), std::move(b))};
}

/// NumPy's `linalg.norm`: a vector norm over one axis, a matrix norm over two.
template <class T>
lazy_array<detail::retyped_t<detail::spread_type, T>> norm(lazy_array<T> array, const norm_options& options = {}) {
    return {detail::unchecked, detail::norm(std::move(array), options)};
}
template <class T>
auto norm(lazy_array<T> array, std::optional<double> ord, const axes& axis) {
    return norm(std::move(array), norm_options{.ord = ord, .axis = axis});
}
template <class T, detail::number Order>
auto norm(lazy_array<T> array, Order ord) {
    return norm(std::move(array), norm_options{.ord = ord});
}

}  // namespace lazy
