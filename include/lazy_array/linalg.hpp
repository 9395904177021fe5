#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/manipulation.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/reductions.hpp>

// NumPy's `linalg`. Each function takes the matrices in the last two axes. Factorisations run when a result is first
// needed: real solvers as kernels where that is quicker, and the rest on the host, through LAPACKE.
namespace lazy {

/// A matrix that is singular or not positive definite, or a factorisation that does not converge. It is thrown when
/// the result is evaluated.
class linalg_error : public value_error {
public:
    using value_error::value_error;
};

namespace detail {

/// The element type of a factorisation of `T`: integers become double.
template <class T>
using factor_t = retyped_t<mean_type, T>;
template <class T>
using magnitude_t = retyped_t<spread_type, T>;
constexpr type_id spectrum_type(type_id id) { return complex_of(mean_type(id)); }
template <class T>
using spectrum_t = retyped_t<spectrum_type, T>;

}  // namespace detail

namespace linalg {

/// Which half of a symmetric or Hermitian matrix is read.
enum class triangle { lower, upper };
/// For `rows > columns`: whether `qr` gives Q the shape of the matrix, or makes it square.
enum class qr_mode { reduced, complete };

/// NumPy's keyword for `matrix_rank`: `matrix_rank(a, {.rtol = 1e-6})`.
struct rank_options {
    detail::designated_only tag = {};
    /// As for `pinv`.
    std::optional<detail::operand> rtol = {};
};

template <class T>
struct qr_result {
    lazy_array<T> Q, R;
};
template <class T, class Real>
struct svd_result {
    lazy_array<T> U;
    lazy_array<Real> S;
    lazy_array<T> Vh;
};
/// The eigenvectors are columns.
template <class T, class Value>
struct eig_result {
    lazy_array<Value> eigenvalues;
    lazy_array<T> eigenvectors;
};
template <class T, class Real>
struct slogdet_result {
    lazy_array<T> sign;
    lazy_array<Real> logabsdet;
};
template <class T, class Real>
struct lstsq_result {
    lazy_array<T> x;
    /// The squared error of each column; empty unless there are more equations than unknowns, and the rank is full.
    lazy_array<Real> residuals;
    lazy_array<std::int32_t> rank;
    lazy_array<Real> singular_values;
};

}  // namespace linalg

namespace detail {

handle solve(handle a, handle b);
handle inv(handle a);
handle det(handle a);
std::pair<handle, handle> slogdet(handle a);
handle cholesky(handle a, linalg::triangle half);
std::pair<handle, handle> qr(handle a, linalg::qr_mode mode);
linalg::svd_result<dynamic, dynamic> svd(handle a, bool full_matrices);
handle svdvals(handle a);
std::pair<handle, handle> eigh(handle a, linalg::triangle half);
handle eigvalsh(handle a, linalg::triangle half);
std::pair<handle, handle> eig(handle a);
handle eigvals(handle a);
/// NumPy's. Without an `rtol`, the two functions below take the array API standard's.
inline constexpr double default_pinv_tolerance = 1e-15;
handle pinv(handle a, std::optional<operand> rtol);
handle matrix_rank(handle a, std::optional<operand> rtol);
handle rank_above(handle a, operand tol);
handle matrix_power(handle a, std::int64_t exponent);
handle vector_norm(handle array, const norm_options& options);
handle matrix_norm(handle array, const norm_options& options);
linalg::lstsq_result<dynamic, dynamic> lstsq(handle a, handle b, std::optional<double> rcond);
handle cond(handle a, std::optional<norm_order> ord);
handle tensorsolve(handle a, handle b, const axes& moved_last);
handle tensorinv(handle a, std::int64_t leading_axes);
handle multi_dot(std::vector<handle> factors);

template <class Result>
Result typed_pair(std::pair<handle, handle> parts) {
    return {{unchecked, std::move(parts.first)}, {unchecked, std::move(parts.second)}};
}

}  // namespace detail

namespace linalg {

using lazy::cross, lazy::matmul, lazy::matrix_transpose, lazy::norm, lazy::outer, lazy::tensordot, lazy::vecdot;

/// The `x` for which `matmul(a, x)` is `b`. `b` is one vector, or matrices that broadcast with those of `a`.
template <class T, class U>
lazy_array<detail::product_t<detail::factor_t<T>, detail::factor_t<U>>> solve(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::solve(std::move(a), std::move(b))};
}
/// The inverse.
template <class T>
lazy_array<detail::factor_t<T>> inv(lazy_array<T> a) {
    return {detail::unchecked, detail::inv(std::move(a))};
}
/// The determinant.
template <class T>
lazy_array<detail::factor_t<T>> det(lazy_array<T> a) {
    return {detail::unchecked, detail::det(std::move(a))};
}
/// The determinant's sign, and the logarithm of its magnitude; 0 and minus infinity for a singular matrix.
template <class T, class Result = slogdet_result<detail::factor_t<T>, detail::magnitude_t<T>>>
Result slogdet(lazy_array<T> a) {
    return detail::typed_pair<Result>(detail::slogdet(std::move(a)));
}
/// The triangular factor of a positive definite matrix, of which it reads the same half.
template <class T>
lazy_array<detail::factor_t<T>> cholesky(lazy_array<T> a, triangle half = triangle::lower) {
    return {detail::unchecked, detail::cholesky(std::move(a), half)};
}
/// Orthonormal columns and an upper triangle, whose product is `a`.
template <class T, class Result = qr_result<detail::factor_t<T>>>
Result qr(lazy_array<T> a, qr_mode mode = qr_mode::reduced) {
    return detail::typed_pair<Result>(detail::qr(std::move(a), mode));
}
/// The singular value decomposition. With `full_matrices`, `U` and `Vh` are square.
template <class T>
svd_result<detail::factor_t<T>, detail::magnitude_t<T>> svd(lazy_array<T> a, bool full_matrices = true) {
    auto [u, s, vh] = detail::svd(std::move(a), full_matrices);
    return {{detail::unchecked, std::move(u)}, {detail::unchecked, std::move(s)}, {detail::unchecked, std::move(vh)}};
}
/// The singular values, falling.
template <class T>
lazy_array<detail::magnitude_t<T>> svdvals(lazy_array<T> a) {
    return {detail::unchecked, detail::svdvals(std::move(a))};
}
/// The eigenvalues of a symmetric or Hermitian matrix, rising, and its eigenvectors.
template <class T, class Result = eig_result<detail::factor_t<T>, detail::magnitude_t<T>>>
Result eigh(lazy_array<T> a, triangle half = triangle::lower) {
    return detail::typed_pair<Result>(detail::eigh(std::move(a), half));
}
template <class T>
lazy_array<detail::magnitude_t<T>> eigvalsh(lazy_array<T> a, triangle half = triangle::lower) {
    return {detail::unchecked, detail::eigvalsh(std::move(a), half)};
}
/// The eigenvalues and eigenvectors of any square matrix. They are always complex.
template <class T, class Result = eig_result<detail::spectrum_t<T>, detail::spectrum_t<T>>>
Result eig(lazy_array<T> a) {
    return detail::typed_pair<Result>(detail::eig(std::move(a)));
}
template <class T>
lazy_array<detail::spectrum_t<T>> eigvals(lazy_array<T> a) {
    return {detail::unchecked, detail::eigvals(std::move(a))};
}

/// The pseudo-inverse. Singular values up to `rtol` times the greatest count as 0. `rtol` is a number, or an array with
/// one for each matrix; by default it is 1e-15.
template <class T>
lazy_array<detail::factor_t<T>> pinv(lazy_array<T> a, detail::operand rtol = detail::default_pinv_tolerance) {
    return {detail::unchecked, detail::pinv(std::move(a), std::move(rtol))};
}
/// The same with the array API standard's `rtol`: the longer side times the type's epsilon.
template <class T>
lazy_array<detail::factor_t<T>> pinv(lazy_array<T> a, none_t /*rtol*/) {
    return {detail::unchecked, detail::pinv(std::move(a), {})};
}
/// How many singular values do not count as 0 in that way; by default, with the standard's `rtol`.
template <class T>
lazy_array<detail::retyped_t<detail::count_type, T>> matrix_rank(lazy_array<T> a, rank_options options = {}) {
    return {detail::unchecked, detail::matrix_rank(std::move(a), std::move(options.rtol))};
}
/// How many singular values are over `tol` itself, a number or an array with one for each matrix.
template <class T, detail::operand_like V>
lazy_array<detail::retyped_t<detail::count_type, T>> matrix_rank(lazy_array<T> a, V tol) {
    return {detail::unchecked, detail::rank_above(std::move(a), std::move(tol))};
}
/// `a` multiplied by itself, or for a negative exponent its inverse. The inverse of integers is double, so a typed
/// array of them throws `type_error` then.
template <class T>
lazy_array<T> matrix_power(lazy_array<T> a, std::int64_t exponent) {
    detail::handle power = detail::matrix_power(std::move(a), exponent);
    if constexpr (detail::element<T>) detail::require_dtype(power, dtype::of<T>());
    return {detail::unchecked, std::move(power)};
}
/// The shortest `x` that brings `matmul(a, x)` nearest to `b`, for one matrix. Singular values up to `rcond` times the
/// greatest count as 0; by default that is the longer side times a double's epsilon. Waits for the rank.
template <class T, class U, class R = detail::product_t<detail::factor_t<T>, detail::factor_t<U>>>
lstsq_result<R, detail::magnitude_t<R>> lstsq(lazy_array<T> a, lazy_array<U> b, std::optional<double> rcond = {}) {
    auto [x, residuals, rank, values] = detail::lstsq(std::move(a), std::move(b), rcond);
    return {{detail::unchecked, std::move(x)},
            {detail::unchecked, std::move(residuals)},
            std::move(rank),
            {detail::unchecked, std::move(values)}};
}
/// The norm of a matrix times that of its inverse, by default the 2-norm; infinite for a singular one.
template <class T>
lazy_array<detail::magnitude_t<T>> cond(lazy_array<T> a, std::optional<norm_order> ord = {}) {
    return {detail::unchecked, detail::cond(std::move(a), ord)};
}
/// The `x` for which `tensordot(a, x, x.ndim())` is `b`, once the given axes of `a` have been moved to its end.
template <class T, class U>
lazy_array<detail::product_t<detail::factor_t<T>, detail::factor_t<U>>> tensorsolve(lazy_array<T> a, lazy_array<U> b,
                                                                                    const axes& moved = {}) {
    return {detail::unchecked, detail::tensorsolve(std::move(a), std::move(b), moved)};
}
/// The inverse of `a` as a matrix whose rows are its first `ind` axes, with the axes of the columns first.
template <class T>
lazy_array<detail::factor_t<T>> tensorinv(lazy_array<T> a, std::int64_t ind = 2) {
    return {detail::unchecked, detail::tensorinv(std::move(a), ind)};
}
/// The product of matrices, in the order that takes the fewest operations. The first and the last may be vectors.
template <class T = detail::dynamic>
lazy_array<T> multi_dot(std::vector<lazy_array<T>> factors) {
    return {detail::unchecked, detail::multi_dot({factors.begin(), factors.end()})};
}

/// The norm of all the elements along the given axes, or all axes, as one vector.
template <class T>
lazy_array<detail::magnitude_t<T>> vector_norm(lazy_array<T> array, const norm_options& options = {}) {
    return {detail::unchecked, detail::vector_norm(std::move(array), options)};
}
/// The norm of the matrices in the given two axes, or the last two.
template <class T>
lazy_array<detail::magnitude_t<T>> matrix_norm(lazy_array<T> array, const norm_options& options = {}) {
    return {detail::unchecked, detail::matrix_norm(std::move(array), options)};
}

/// Unlike `lazy::diagonal` and `lazy::trace`, these take the last two axes. Name their namespace.
template <class T>
lazy_array<T> diagonal(lazy_array<T> array, std::int64_t offset = 0) {
    return lazy::diagonal(std::move(array), offset, -2, -1);
}
template <class T>
auto trace(lazy_array<T> array, std::int64_t offset = 0) {
    return lazy::trace(std::move(array), offset, -2, -1);
}

}  // namespace linalg
}  // namespace lazy
