#include <array>

#include <lazy_array/cases.hpp>
#include <lazy_array/comparison.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/math.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/selecting.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using detail::op;

outcome where(operand condition, optional_operand if_true, optional_operand if_false) {
    if (!if_true && !if_false) return detail::nonzero(detail::as_array(std::move(condition)));
    if (!if_true || !if_false) throw value_error("where: give both x1 and x2, or neither");
    operand operands[] = {std::move(condition), std::move(*if_true), std::move(*if_false)};
    return as_ndarray(detail::apply(op::where, operands));
}

bool is_nonzero(const arguments& given) { return given.at(1).is_none(); }

handle clip(handle array, optional_operand low, optional_operand high, optional_operand other_low,
            optional_operand other_high) {
    if ((low && other_low) || (high && other_high))
        throw value_error("clip: a bound is given twice; a_min and a_max are other names for min and max");
    if (other_low) low = std::move(other_low);
    if (other_high) high = std::move(other_high);
    const type_id type = array.dtype().id();
    if (low && high && type < type_id::float16) {
        // Integers that meet one bound after the other may end in a wider type than the three have in common.
        const dtype common = detail::common_type(std::array<operand, 3>{array, *low, *high});
        array = detail::astype(std::move(array), common);
    }
    if (low) array = detail::clip_to(op::maximum, std::move(array), std::move(*low));
    return high ? detail::clip_to(op::minimum, std::move(array), std::move(*high)) : std::move(array);
}

/// NumPy has no loop for bools in some functions, and takes them as `type` there.
handle unless_bool(handle array, type_id type) {
    return array.dtype() == type_id::bool_ ? detail::astype(std::move(array), type) : std::move(array);
}

handle allclose(operand a, operand b, operand rtol, operand atol, bool equal_nan) {
    return lazy::all(
        untyped(detail::isclose_within(std::move(a), std::move(b), std::move(rtol), std::move(atol), equal_nan)));
}

handle nan_to_num(handle array, operand nan, optional_operand posinf, optional_operand neginf) {
    return detail::nan_to_num(std::move(array),
                              {.nan = std::move(nan), .posinf = std::move(posinf), .neginf = std::move(neginf)});
}

}  // namespace

std::vector<row> element_rows() {
    return {
        {"where(condition|condition: operand, x1|x1: operand = None, x2|x2: operand = None, /) -> arrays, or ndarray "
         "by x1|x2",
         "`x1` where the condition is true, else `x2`. Without those two, `nonzero`.", where, is_nonzero},
        {"clip(x|a: array, /, min: operand = None, max: operand = None, out: broadcast_out = None, *, "
         "a_min: operand = None, a_max: operand = None) -> array",
         "The values held between two bounds, either of which may be None.", clip},
        {"rint(x|x: array, /, out: broadcast_out = None) -> array",
         "The nearest whole number as a float, ties to even.", detail::rint_as_float},
        {"round|around(x|a: array, /, decimals: int = 0, out: broadcast_out = None) -> array",
         "Rounds to so many places after the point, or if that is negative, before it. Ties go to even.",
         detail::round_to_places},
        {"fabs(x|x: array, /, out: broadcast_out = None) -> array", "The absolute value, as a float.",
         detail::absolute_float},
        {"divmod(x1|x1: operand, x2|x2: operand, /) -> arrays", "`x1 // x2` and `x1 % x2`.", detail::divmod},
        {"fix(x|x: array, /, out: broadcast_out = None) -> array", "Rounds toward zero, as `trunc` does.",
         [](any_array array) { return lazy::fix(std::move(array)); }},
        {"modf(x|x: array, /) -> arrays", "The fractional and the whole parts, both with the sign of `x`.",
         detail::modf},
        {"heaviside(x1|x1: operand, x2|x2: operand, /, out: broadcast_out = None) -> array",
         "0 where `x1` is negative, 1 where it is positive, and `x2` where it is zero.", detail::heaviside},
        {"float_power(x1|x1: inexact, x2|x2: inexact, /, out: broadcast_out = None) -> array",
         "`pow` in double precision, whatever the operands' types.", detail::float_power},
        {"logaddexp2(x1|x1: operand, x2|x2: operand, /, out: broadcast_out = None) -> array",
         "`log2(exp2(x1) + exp2(x2))` without overflow.", detail::logaddexp2},
        {"gcd(x1|x1: operand, x2|x2: operand, /, out: broadcast_out = None) -> array",
         "The greatest common divisor of the magnitudes of integers.", detail::gcd},
        {"lcm(x1|x1: operand, x2|x2: operand, /, out: broadcast_out = None) -> array",
         "The least common multiple of the magnitudes of integers.", detail::lcm},
        {"deg2rad|radians(x|x: array, /, out: broadcast_out = None) -> array", "Degrees as radians.", detail::deg2rad},
        {"rad2deg|degrees(x|x: array, /, out: broadcast_out = None) -> array", "Radians as degrees.", detail::rad2deg},
        {"sinc(x|x: array, /) -> array", "`sin(pi x) / (pi x)`, and 1 at 0.", detail::sinc},
        {"isposinf(x|x: array, /, out: broadcast_out = None) -> array", "Whether each element is plus infinity.",
         detail::isposinf},
        {"isneginf(x|x: array, /, out: broadcast_out = None) -> array", "Whether each element is minus infinity.",
         detail::isneginf},
        {"isnat(x|x: array, /) -> array", "Whether each date or duration is NaT.", detail::isnat},
        {"nan_to_num(x|x: array, /, *, nan: inexact = 0.0, posinf: inexact = None, neginf: inexact = None) -> array",
         "The values with NaN and the infinities replaced; by default with 0 and the largest finite numbers. A "
         "replacement is a number, or an array that broadcasts to `x`.",
         nan_to_num},
        {"select(condlist: arrays, choicelist: operands, default: operand = 0) -> ndarray",
         "For each element, the choice that goes with the first true condition.", detail::select_case},
        {"isclose(a: operand, b: operand, rtol: operand = 1e-5, atol: operand = 1e-8, equal_nan: bool = False) -> "
         "array",
         "Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.", detail::isclose_within},
        {"allclose(a: operand, b: operand, rtol: operand = 1e-5, atol: operand = 1e-8, equal_nan: bool = False) -> "
         "bool",
         "Whether `isclose` holds everywhere.", allclose},
        {"array_equal(a1: array, a2: array, equal_nan: bool = False) -> bool",
         "Whether the shapes and all elements are equal.", detail::array_equal},
        {"array_equiv(a1: array, a2: array) -> bool", "Whether the arrays broadcast together and are equal everywhere.",
         detail::array_equiv},
        {"iscomplex(x: array) -> array", "Whether each element has an imaginary part that is not zero.",
         detail::iscomplex},
        {"isreal(x: array) -> array", "Whether each element has none.",
         [](any_array array) { return lazy::isreal(std::move(array)); }},
        {"real_if_close(a: array, tol: float = 100) -> ndarray",
         "The real parts, if every imaginary part is below `tol` epsilons, or below a `tol` of at most 1; else the "
         "array. Waits to see which.",
         detail::real_if_close},
        {"real(x|val: array, /) -> array", "The real parts; a real array itself.", detail::real},
        {"imag(x|val: array, /) -> array", "The imaginary parts; zeros for a real array.", detail::imag},
        {"conj|conjugate(x|val: array, /, out: broadcast_out = None) -> array", "The complex conjugate.",
         [](handle array) { return detail::conj(unless_bool(std::move(array), type_id::int8)); }},
        {"angle(z: array, deg: bool = False) -> array",
         "The argument of each complex number, from -pi to pi, or in degrees.",
         [](handle array, bool degrees) {
             return detail::angle(unless_bool(std::move(array), type_id::float64), degrees);
         }},
        {"make_complex(real: operand, imag: operand) -> array",
         "Complex numbers from their parts. Unlike `x + 1j * y`, it keeps infinities and -0.", detail::make_complex},
        {"pack(dtype: dtype, /, *fields: operand) -> array",
         "Structs, vectors or complex numbers from an array or a number for each field, in order. Moves no data.",
         [](dtype type, std::vector<operand> fields) { return detail::pack(type, fields); }},
        {"to_vectors(x: array, /) -> array", "An array of shape (..., N) as vectors of N components, of shape (...).",
         [](handle array) { return detail::to_vectors(std::move(array), 0); }},
        {"from_vectors(x: array, /) -> array", "Vectors of N components as an array of shape (..., N).",
         detail::from_vectors},
        {"length(x: array, /) -> array", "The Euclidean length of each vector.", detail::length},
        {"streaming(x: array, /) -> array",
         "The same values, with the hint that they are read only once and should not push others out of the cache.",
         detail::streaming},
    };
}

}  // namespace lazy::registry
