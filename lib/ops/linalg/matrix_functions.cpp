// The functions of `linalg` that are expressions of the others.
#include <fmt/format.h>

#include <limits>

#include <lazy_array/components.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/linalg.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/linalg/factorisations.hpp"

namespace lazy::detail {
namespace {

/// One tolerance for each matrix of `stack`, ready to broadcast against its singular values.
any_array tolerances(std::string_view name, operand given, dtype type, const shape& stack) {
    const any_array tolerance = array_of(settle(operand_as(name, std::move(given), type)));
    shape batch = leading(stack, 2);
    broadcast_into(name, batch, tolerance.shape());
    return lazy::expand_dims(tolerance, -1);
}

/// Which of the singular values of the matrices in `stack` do not count as 0.
any_array significant(std::string_view name, const any_array& values, const shape& stack, std::optional<operand> rtol) {
    const double epsilon = values.dtype() == type_id::float32 ? std::numeric_limits<float>::epsilon()
                                                              : std::numeric_limits<double>::epsilon();
    const auto longer = static_cast<double>(std::max(stack.back(), stack[stack.size() - 2]));
    const any_array tolerance =
        tolerances(name, rtol ? std::move(*rtol) : operand(longer * epsilon), values.dtype(), stack);
    if (values.shape().back() == 0) return values > tolerance;
    return values > tolerance * values(ellipsis, slice(0, 1));
}

any_array adjoint(const any_array& stack) { return lazy::conj(lazy::matrix_transpose(stack)); }

}  // namespace

handle pinv(handle a, std::optional<operand> rtol) {
    const any_array stack = array_of(matrices_of("pinv", std::move(a)));
    const auto [u, values, vh] = linalg::svd(stack, false);
    const any_array inverses = where(significant("pinv", values, stack.shape(), std::move(rtol)), 1 / values, 0);
    return lazy::matmul(adjoint(vh) * lazy::expand_dims(inverses, -2), adjoint(u));
}

handle matrix_rank(handle a, std::optional<operand> rtol) {
    if (a.ndim() < 2) return lazy::any(any_array(unchecked, std::move(a))).astype(type_id::int64);
    const any_array stack = array_of(matrices_of("matrix_rank", std::move(a)));
    return lazy::count_nonzero(significant("matrix_rank", linalg::svdvals(stack), stack.shape(), std::move(rtol)), -1);
}

handle rank_above(handle a, operand tol) {
    if (a.ndim() < 2) return matrix_rank(std::move(a), {});
    const any_array stack = array_of(matrices_of("matrix_rank", std::move(a)));
    const any_array values = linalg::svdvals(stack);
    return lazy::count_nonzero(values > tolerances("matrix_rank", std::move(tol), values.dtype(), stack.shape()), -1);
}

handle matrix_power(handle a, std::int64_t exponent) {
    any_array square(unchecked, std::move(a));
    const shape extents = square.shape();
    if (extents.size() < 2 || extents.back() != extents[extents.size() - 2])
        throw also<shape_error>(numpy_class::linalg,
                                fmt::format("matrix_power: takes square matrices, not shape {}", to_string(extents)));
    if (square.dtype().id() >= type_id::vector)
        throw type_error(fmt::format("matrix_power: not defined for {}", square.dtype().name()));
    if (exponent == 0) return lazy::broadcast_to(lazy::eye(extents.back(), none, 0, square.dtype()), extents);
    if (exponent < 0) square = linalg::inv(std::move(square));
    std::optional<any_array> product;
    for (std::uint64_t rest = exponent < 0 ? -static_cast<std::uint64_t>(exponent) : exponent;; rest /= 2) {
        if (rest % 2 == 1) product = product ? lazy::matmul(*product, square) : square;
        if (rest == 1) return std::move(*product);
        square = lazy::matmul(square, square);
    }
}

}  // namespace lazy::detail
