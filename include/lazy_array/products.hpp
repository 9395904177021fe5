#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <lazy_array/array.hpp>

// Products of vectors and matrices, and norms. Apart from large floating-point matrix products, which have kernels of
// their own, each sum is a reduction that fuses with its operands.
namespace lazy {

/// Who computes large floating-point matrix products.
enum class matmul_method {
    /// Our tiled kernels on a GPU, and on a CPU OpenBLAS, if it is there.
    automatic,
    /// A reduction, as for small products. It is slower, but a small run's recording covers it.
    fused,
};

/// Chooses for the products written from now on, as `LAZY_ARRAY_MATMUL=fused` does.
void set_matmul_method(matmul_method chosen);

/// The order of a norm: a number, or for a matrix "fro" or "nuc".
struct norm_order {
    enum class kind { power, frobenius, nuclear };

    template <class N>
    requires std::is_arithmetic_v<N> norm_order(N number) : power(static_cast<double>(number)) {}
    /// Throws `value_error` for any other name.
    norm_order(const char* name);

    kind is = kind::power;
    double power = 0;
};

/// NumPy's keywords for `norm`: `norm(a, {.ord = 1, .axis = -1})`.
struct norm_options {
    detail::designated_only tag = {};
    /// For vectors any power, 0 or an infinity; for matrices 1, 2, an infinity, their negatives, "fro" or "nuc".
    /// Default: Euclidean, or Frobenius.
    std::optional<norm_order> ord = {};
    axes axis = {};
    bool keepdims = false;
};

namespace detail {

handle dot(handle a, handle b);
handle matmul(handle a, handle b);
handle tensordot(handle a, handle b, std::int64_t count);
handle tensordot(handle a, handle b, const shape& axes_a, const shape& axes_b);
handle cross(handle a, handle b, std::int64_t axis);
handle diagonal_sum(handle array, std::int64_t offset, std::int64_t first, std::int64_t second,
                    std::optional<dtype> type = {});
handle vdot(handle a, handle b);
handle vecdot(handle a, handle b, std::int64_t axis);
handle outer(handle a, handle b);
handle kron(handle a, handle b);
handle matvec(handle matrices, handle vectors);
handle vecmat(handle vectors, handle matrices);
handle norm(handle array, const norm_options& options);

template <class T, class U>
using product_t = result_t<op::multiply, lazy_array<T>, lazy_array<U>>;

}  // namespace detail

/// NumPy's `a @ b`: the products of the matrices in the last two axes; the others broadcast. A vector is a row on the
/// left and a column on the right.
template <class T, class U>
lazy_array<detail::product_t<T, U>> matmul(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::matmul(std::move(a), std::move(b))};
}
/// The sum of products over the last `count` axes of `a` and the first `count` of `b`.
template <class T, class U>
lazy_array<detail::product_t<T, U>> tensordot(lazy_array<T> a, lazy_array<U> b, std::int64_t count = 2) {
    return {detail::unchecked, detail::tensordot(std::move(a), std::move(b), count)};
}
/// The same over the given axes of each, pair by pair: `tensordot(a, b, {0, 1}, {2, 0})`.
template <class T, class U>
lazy_array<detail::product_t<T, U>> tensordot(lazy_array<T> a, lazy_array<U> b, const shape& axes_a,
                                              const shape& axes_b) {
    return {detail::unchecked, detail::tensordot(std::move(a), std::move(b), axes_a, axes_b)};
}
/// The cross product along an axis of extent 3; the others broadcast.
template <class T, class U>
lazy_array<detail::product_t<T, U>> cross(lazy_array<T> a, lazy_array<U> b, std::int64_t axis = -1) {
    return {detail::unchecked, detail::cross(std::move(a), std::move(b), axis)};
}
/// The sum of the diagonal `offset` places above the main one of two axes.
template <class T>
lazy_array<detail::retyped_t<detail::sum_type, T>> trace(lazy_array<T> array, std::int64_t offset = 0,
                                                         std::int64_t axis1 = 0, std::int64_t axis2 = 1) {
    return {detail::unchecked, detail::diagonal_sum(std::move(array), offset, axis1, axis2)};
}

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
/// The Kronecker product: a block for each element of `a`, which is that element times `b`.
template <class T, class U>
lazy_array<detail::product_t<T, U>> kron(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::kron(std::move(a), std::move(b))};
}
/// Each matrix in the last two axes of `a` times the vector in the last axis of `v`; the others broadcast.
template <class T, class U>
lazy_array<detail::product_t<T, U>> matvec(lazy_array<T> a, lazy_array<U> v) {
    return {detail::unchecked, detail::matvec(std::move(a), std::move(v))};
}
/// Each vector of `v`, conjugated, times the matrix of `a`.
template <class T, class U>
lazy_array<detail::product_t<T, U>> vecmat(lazy_array<T> v, lazy_array<U> a) {
    return {detail::unchecked, detail::vecmat(std::move(v), std::move(a))};
}

/// NumPy's `linalg.norm`: a vector norm over one axis, a matrix norm over two.
template <class T>
lazy_array<detail::retyped_t<detail::spread_type, T>> norm(lazy_array<T> array, const norm_options& options = {}) {
    return {detail::unchecked, detail::norm(std::move(array), options)};
}
template <class T>
auto norm(lazy_array<T> array, std::optional<norm_order> ord, const axes& axis) {
    return norm(std::move(array), norm_options{.ord = ord, .axis = axis});
}
template <class T, std::convertible_to<norm_order> Order>
auto norm(lazy_array<T> array, Order ord) {
    return norm(std::move(array), norm_options{.ord = ord});
}

}  // namespace lazy
