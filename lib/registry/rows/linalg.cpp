#include <cmath>

#include <fmt/format.h>
#include <lazy_array/linalg.hpp>

#include "lib/core/extents.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using linalg::triangle;

/// A factorisation of one matrix that can fail.
template <auto Function>
outcome factorised(handle a) {
    return fallible(Function(std::move(a)));
}

template <auto Function>
outcome of_half(handle a, const std::string& half) {
    return fallible(Function(std::move(a), half == "U" || half == "u" ? triangle::upper : triangle::lower));
}

outcome qr(handle a, const std::string& mode) {
    auto factors = detail::qr(std::move(a), mode == "complete" ? linalg::qr_mode::complete : linalg::qr_mode::reduced);
    return mode == "r" ? outcome(std::move(factors.second)) : outcome(std::move(factors));
}

outcome lstsq(handle a, handle b, std::optional<double> rcond) {
    auto [x, residuals, rank, values] = detail::lstsq(std::move(a), std::move(b), rcond);
    return std::vector<any_array>{std::move(x), std::move(residuals), std::move(rank), std::move(values)};
}

outcome svd(handle a, bool full_matrices, bool compute_uv, bool /*hermitian*/) {
    if (!compute_uv) return fallible(detail::svdvals(std::move(a)));
    auto [u, s, vh] = detail::svd(std::move(a), full_matrices);
    return fallible(std::vector<any_array>{std::move(u), std::move(s), std::move(vh)});
}

outcome pinv(handle a, optional_operand rcond, bool /*hermitian*/, optional_operand rtol) {
    const bool is_default = rtol && rtol->weak && rtol->value.real() == detail::default_pinv_tolerance;
    if (rcond && !is_default) throw value_error("pinv: give rtol or rcond, not both");
    return fallible(detail::pinv(std::move(a), rcond ? std::move(rcond) : std::move(rtol)));
}

outcome matrix_rank(handle a, optional_operand tol, bool /*hermitian*/, optional_operand rtol) {
    if (tol && rtol) throw value_error("matrix_rank: give tol or rtol, not both");
    return fallible(tol ? detail::rank_above(std::move(a), std::move(*tol))
                        : detail::matrix_rank(std::move(a), std::move(rtol)));
}

std::optional<norm_order> order_of(std::string_view name, const value& ord) {
    if (ord.is_none()) return std::nullopt;
    if (const auto* const text = ord.as<std::string>()) return norm_order(text->c_str());
    if (ord.as<sequence>() != nullptr || ord.as<std::complex<double>>() != nullptr)
        throw type_error(fmt::format("{}: ord: expected a real number or a name, not {}", name, ord.description()));
    return to_real(ord);
}

/// Whether as the order of a matrix norm it needs singular values.
bool is_spectral(const std::optional<norm_order>& ord) {
    return ord && (ord->is == norm_order::kind::nuclear || std::abs(ord->power) == 2);
}

outcome norm(handle array, const value& ord, const axes& axis, bool keepdims) {
    const norm_options options{.ord = order_of("norm", ord), .axis = axis, .keepdims = keepdims};
    const bool is_of_matrices = axis.all() ? array.ndim() == 2 : axis.list().size() == 2;
    return fallible(detail::norm(std::move(array), options), is_of_matrices && is_spectral(options.ord));
}

outcome matrix_norm(handle array, bool keepdims, const value& ord) {
    detail::normalize_axis("matrix_norm", -2, static_cast<std::size_t>(array.ndim()));
    const norm_options options{.ord = order_of("matrix_norm", ord), .keepdims = keepdims};
    return fallible(detail::matrix_norm(std::move(array), options), is_spectral(options.ord));
}

handle outer_of_vectors(handle a, handle b) {
    if (a.ndim() == 1 && b.ndim() == 1) return detail::outer(std::move(a), std::move(b));
    throw shape_error(
        fmt::format("outer: takes two vectors, not shapes {} and {}", to_string(a.shape()), to_string(b.shape())));
}

}  // namespace

std::vector<row> linalg_rows() {
    return {
        {"linalg.solve(x1|a: array, x2|b: array, /) -> array",
         "The `x` for which `x1 @ x` is `x2`, which is one vector, or matrices that broadcast with those of `x1`.",
         [](handle a, handle b) { return fallible(detail::solve(std::move(a), std::move(b))); }},
        {"linalg.inv(x|a: array, /) -> array", "The inverse.", factorised<detail::inv>},
        {"linalg.det(x|a: array, /) -> array", "The determinant.", detail::det},
        {"linalg.slogdet(x|a: array, /) -> SlogdetResult(sign, logabsdet)",
         "The determinant's sign, and the logarithm of its magnitude; 0 and minus infinity for a singular matrix.",
         detail::slogdet},
        {"linalg.cholesky(x|a: array, /, *, upper: bool = False) -> array",
         "The triangular factor of a positive definite matrix, of which it reads the same half.",
         [](handle a, bool upper) {
             return fallible(detail::cholesky(std::move(a), upper ? triangle::upper : triangle::lower));
         }},
        {"linalg.qr(x|a: array, /, mode: 'reduced'|'complete'|'r' = 'reduced') -> QRResult(Q, R), or any by mode",
         "Orthonormal columns and an upper triangle, whose product is `x`. 'complete' makes Q square, and 'r' gives R "
         "alone.",
         qr},
        {"linalg.svd(x|a: array, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> "
         "SVDResult(U, S, Vh), or "
         "array by compute_uv",
         "The singular value decomposition. With `full_matrices`, U and Vh are square; without `compute_uv`, the "
         "result is S alone.",
         svd},
        {"linalg.svdvals(x|a: array, /) -> array", "The singular values, falling.", factorised<detail::svdvals>},
        {"linalg.eigh(x|a: array, /, UPLO: 'L'|'U'|'l'|'u' = 'L') -> EigResult(eigenvalues, eigenvectors)",
         "The eigenvalues of a symmetric or Hermitian matrix, rising, and its eigenvectors as columns.",
         of_half<detail::eigh>},
        {"linalg.eigvalsh(x|a: array, /, UPLO: 'L'|'U'|'l'|'u' = 'L') -> array",
         "The eigenvalues of a symmetric or Hermitian matrix, rising.", of_half<detail::eigvalsh>},
        {"linalg.eig(x|a: array, /) -> EigResult(eigenvalues, eigenvectors)",
         "The eigenvalues of any square matrix, and its eigenvectors as columns. They are always complex.",
         factorised<detail::eig>},
        {"linalg.eigvals(x|a: array, /) -> array", "The eigenvalues of any square matrix. They are always complex.",
         factorised<detail::eigvals>},
        {"linalg.pinv(x|a: array, /, rcond: operand = None, hermitian: bool = False, *, rtol: operand? = 1e-15) -> "
         "array",
         "The pseudo-inverse, in which singular values up to `rtol`, or `rcond`, times the greatest count as 0. "
         "`rtol=None` is the array API standard's tolerance: the longer side times the type's epsilon.",
         pinv},
        {"linalg.matrix_rank(x|a: array, /, tol: operand = None, hermitian: bool = False, *, rtol: operand = None) -> "
         "array",
         "How many singular values are over `tol`, or else over `rtol` times the greatest; by default as `pinv`'s "
         "None.",
         matrix_rank},
        {"linalg.matrix_power(x|a: array, n|n: int, /) -> array",
         "`x` multiplied by itself, or for a negative `n` its inverse.",
         [](handle a, int64_t exponent) {
             return fallible(detail::matrix_power(std::move(a), exponent), exponent < 0);
         }},
        {"linalg.lstsq(a: array, b: array, rcond: float = None) -> arrays",
         "The shortest `x` that brings `a @ x` nearest to `b`, the squared errors, the rank and the singular values. "
         "Those up to `rcond` times the greatest count as 0.",
         lstsq},
        {"linalg.cond(x: array, p: any = None) -> array",
         "The norm of order `p` of a matrix times that of its inverse, by default the 2-norm; infinite for a singular "
         "one.",
         [](handle a, const value& ord) { return fallible(detail::cond(std::move(a), order_of("cond", ord))); }},
        {"linalg.tensorsolve(a: array, b: array, axes: axes = None) -> ndarray",
         "The `x` for which `tensordot(a, x, x.ndim)` is `b`, once the given axes of `a` have been moved to its end.",
         [](handle a, handle b, const axes& moved) {
             return fallible(detail::tensorsolve(std::move(a), std::move(b), moved));
         }},
        {"linalg.tensorinv(a: array, ind: int = 2) -> ndarray",
         "The inverse of `a` as a matrix whose rows are its first `ind` axes, with the axes of the columns first.",
         [](handle a, int64_t leading) { return fallible(detail::tensorinv(std::move(a), leading)); }},
        {"linalg.multi_dot(arrays: arrays, *, out: out = None) -> array",
         "The product of matrices, in the order that takes the fewest operations. The first and the last may be "
         "vectors.",
         detail::multi_dot},
        {"linalg.norm(x: array, ord: any = None, axis: axes = None, keepdims: bool = False) -> array",
         "A vector norm over one axis, a matrix norm over two.", norm},
        {"linalg.vector_norm(x|x: array, /, *, axis: axes = None, keepdims: bool = False, ord: any = 2) -> array",
         "The norm of all the elements along the given axes, or all axes, as one vector.",
         [](handle array, const axes& axis, bool keepdims, const value& ord) {
             return detail::vector_norm(std::move(array),
                                        {.ord = order_of("vector_norm", ord), .axis = axis, .keepdims = keepdims});
         }},
        {"linalg.matrix_norm(x|x: array, /, *, keepdims: bool = False, ord: any = 'fro') -> array",
         "The norm of order 1, 2, infinity, their negatives, 'fro' or 'nuc'. The 2-norms and 'nuc' run on the host.",
         matrix_norm},
        {"linalg.diagonal(x|x: array, /, *, offset: int = 0) -> ndarray",
         "The diagonal `offset` places above the main one of the last two axes.",
         [](handle array, int64_t offset) { return detail::diagonal(std::move(array), offset, -2, -1); }},
        {"linalg.trace(x|a: array, /, *, offset: int = 0, dtype: dtype = None) -> array",
         "The sum along `linalg.diagonal`.",
         [](handle array, int64_t offset, optional_type type) {
             return detail::diagonal_sum(std::move(array), offset, -2, -1, type);
         }},
        {"linalg.outer(x1|a: array, x2|b: array, /) -> array",
         "The matrix of the products of the elements of two vectors.", outer_of_vectors},
    };
}

}  // namespace lazy::registry
