#include <lazy_array/calculus.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {

std::vector<row> calculus_rows() {
    return {
        {"gradient(f: array, *spacings: operand, axis: axes = None, edge_order: int = 1) -> any",
         "Central differences, one-sided at the ends: an array for one axis, else a tuple. A spacing is the step along "
         "an axis, or the coordinates along it. One step serves for all axes.",
         [](handle f, std::vector<operand> spacings, const axes& axis, int64_t edge_order) {
             return one_or_tuple(detail::gradient(std::move(f), std::move(spacings), axis, edge_order));
         }},
        {"trapezoid(y: array, x: array = None, dx: operand = 1.0, axis: int = -1) -> array",
         "The integral along an axis by the trapezoidal rule, over the coordinates `x`, or else in steps of `dx`.",
         detail::trapezoid},
        {"interp(x: inexact, xp: array, fp: array, left: inexact = None, right: inexact = None) -> array",
         "Linear interpolation between the values `fp` at the rising knots `xp`. Outside them it gives `left` and "
         "`right`, which by default are the values at the ends.",
         detail::interp},
        {"polyval(p: array, x: array) -> array",
         "The polynomial with the coefficients `p`, the highest power's first, at each `x`.",
         [](handle p, operand x) {
             // Without coefficients NumPy does no arithmetic, which is what would make a scalar.
             const bool is_empty = p.ndim() > 0 && p.shape()[0] == 0;
             return as_ndarray(detail::polyval(std::move(p), std::move(x)), is_empty);
         }},
        {"convolve(a: array, v: array, mode: 'full'|'same'|'valid' = 'full') -> array",
         "The convolution of two vectors, as a direct sum.", detail::convolve},
    };
}

}  // namespace lazy::registry
