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
        {"interp(x: inexact, xp: array, fp: array, left: inexact = None, right: inexact = None, period: float = None) "
         "-> array",
         "Linear interpolation between the values `fp` at the rising knots `xp`. Outside them it gives `left` and "
         "`right`, which by default are the values at the ends. With a period, the curve repeats, and the knots may "
         "come in any order.",
         [](operand x, handle xp, handle fp, optional_operand left, optional_operand right,
            std::optional<double> period) {
             return detail::interp(std::move(x), std::move(xp), std::move(fp),
                                   {.left = std::move(left), .right = std::move(right), .period = period});
         }},
        {"convolve(a: array, v: array, mode: 'full'|'same'|'valid' = 'full') -> array",
         "The convolution of two vectors, as a direct sum.", detail::convolve},
        {"correlate(a: array, v: array, mode: 'full'|'same'|'valid' = 'valid') -> array",
         "The sums of `a[n + k] * conj(v[n])`, likewise.", detail::correlate},
        {"unwrap(p: array, discont: number = None, axis: int = -1, *, period: number = 6.283185307179586) -> array",
         "Phases with whole periods added, so that no step between neighbours is more than half a period, or "
         "`discont`.",
         [](handle p, std::optional<scalar> discont, int64_t axis, scalar period) {
             return detail::unwrap(std::move(p), {.discont = discont, .axis = axis, .period = period});
         }},
        {"ediff1d(ary: array, to_end: array = None, to_begin: array = None) -> array",
         "The differences of neighbours in row-major order, with any further values after and before them.",
         detail::ediff1d},
    };
}

}  // namespace lazy::registry
