#include <lazy_array/polynomials.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

template <detail::op Operation>
handle combine_coefficients(handle a, handle b) {
    return detail::combine_polynomials(Operation, std::move(a), std::move(b));
}

}  // namespace

std::vector<row> polynomial_rows() {
    return {
        {"polyval(p: array, x: array) -> array",
         "The polynomial with the coefficients `p`, the highest power's first, at each `x`.",
         [](handle p, operand x) {
             // Without coefficients NumPy does no arithmetic, which is what would make a scalar.
             const bool is_empty = p.ndim() > 0 && p.shape()[0] == 0;
             return as_ndarray(detail::polyval(std::move(p), std::move(x)), is_empty);
         }},
        {"polyadd(a1: array, a2: array) -> array", "The sum of two polynomials.",
         combine_coefficients<detail::op::add>},
        {"polysub(a1: array, a2: array) -> array", "The difference of two polynomials.",
         combine_coefficients<detail::op::subtract>},
        {"polymul(a1: array, a2: array) -> array", "The product of two polynomials. Waits to leave out leading zeros.",
         detail::polymul},
        {"polydiv(u: array, v: array) -> arrays",
         "The quotient and the remainder. Waits to leave out the remainder's leading coefficients up to 1e-8.",
         detail::polydiv},
        {"polyder(p: array, m: int = 1) -> array", "The `m`th derivative.", detail::polyder},
        {"polyint(p: array, m: int = 1, k: array = None) -> array",
         "The `m`th antiderivative, with a constant for each integration, or one for all. They are 0 by default.",
         detail::polyint},
        {"vander(x: array, N: int = None, increasing: bool = False) -> array",
         "The first `N` powers of a vector as columns, the highest first unless `increasing` is set.", detail::vander},
    };
}

}  // namespace lazy::registry
