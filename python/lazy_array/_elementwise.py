"""Elementwise functions that are not plain rows of the op table, and other names for those that are."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

import lazy_array as xp

from . import _core, _table
from ._assembly import delivered
from ._typing import ArrayLike
from ._ufuncs import TABLE

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "absolute", "allclose", "angle", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "around",
    "array_equal", "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_right_shift", "clip", "conj",
    "conjugate", "deg2rad", "degrees", "divmod", "fabs", "imag", "isclose", "isneginf", "isposinf", "make_complex",
    "mod", "nan_to_num", "power", "rad2deg", "radians", "real", "rint", "round", "select", "sinc", "true_divide",
    "where",
]  # fmt: skip

absolute = _table.abs
arccos = _table.acos
arccosh = _table.acosh
arcsin = _table.asin
arcsinh = _table.asinh
arctan = _table.atan
arctan2 = _table.atan2
arctanh = _table.atanh
bitwise_invert = _table.invert
bitwise_not = _table.invert
bitwise_left_shift = _table.left_shift
bitwise_right_shift = _table.right_shift
mod = _table.remainder
power = _table.pow
true_divide = _table.divide

_where = TABLE["where"]


@overload
def where(condition: ArrayLike, /) -> tuple[ndarray, ...]: ...
@overload
def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> ndarray: ...
def where(condition: ArrayLike, x1: Any = None, x2: Any = None, /) -> ndarray | tuple[ndarray, ...]:
    """`x1` where the condition is true, else `x2`. Without those two, `nonzero`."""
    return xp.nonzero(condition) if x1 is None and x2 is None else xp.asarray(_where(condition, x1, x2))


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> ndarray:
    """For each element, the choice that goes with the first true condition."""
    conditions = [xp.asarray(each) for each in condlist]
    if len(conditions) != len(choicelist) or not conditions:
        raise ValueError(f"select: {len(conditions)} conditions and {len(choicelist)} choices do not make pairs")
    if any(each.dtype != bool for each in conditions):
        raise TypeError("select: the conditions must be of type bool; compare them with 0")
    *choices, otherwise = (_operand(each) for each in (*choicelist, default))
    result = xp.asarray(otherwise, xp.result_type(*choices, otherwise))
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        result = _where(condition, choice, result)
    return xp.asarray(result)


def _operand(x: ArrayLike) -> Any:
    """An array, or a Python number as it is, since that adapts to the arrays beside it."""
    return x if type(x) in (int, float, complex) else xp.asarray(x)


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: ndarray | None = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
) -> ndarray:
    """The values held between two bounds, either of which may be None."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a bound is given twice; a_min and a_max are other names for min and max")
    low, high = a_min if min is None else min, a_max if max is None else max
    values = xp.asarray(x)
    if values.dtype.kind in "biu" and low is not None and high is not None:
        # Integers that meet one bound after the other may end in a wider type than the three have in common.
        values = xp.asarray(values, xp.result_type(values, _operand(low), _operand(high)))
    return delivered(_core.clip(values, low, high), out, broadcasts=True)


def _inexact(x: ArrayLike) -> ndarray:
    values = xp.asarray(x)
    return values if values.dtype.kind in "fcV" else values.astype(np.result_type(values.dtype, np.float16))


def _real(name: str, x: ArrayLike) -> ndarray:
    values = _inexact(x)
    if values.dtype.kind == "c":
        raise TypeError(f"{name}: not defined for {values.dtype}; take its parts, or abs")
    return values


def _scaled(values: ndarray, factor: float) -> ndarray:
    """float16 would round the factor too coarsely."""
    return (values.astype(np.float32) * factor).astype(np.float16) if values.dtype == np.float16 else values * factor


def rint(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The nearest whole number as a float, ties to even."""
    return delivered(TABLE["round"](_inexact(x)), out, broadcasts=True)


def round(x: ArrayLike, /, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to so many places after the point, ties to even."""
    values = xp.asarray(x)
    if values.dtype == bool:
        if decimals != 0:
            raise TypeError("round: bool has no decimal places; convert it with astype")
        return rint(values, out)
    if operator.index(decimals) == 0 or (decimals > 0 and values.dtype.kind in "iu"):
        return delivered(TABLE["round"](values), out, broadcasts=True)
    if values.dtype.kind == "c":
        return delivered(make_complex(round(values.real, decimals), round(values.imag, decimals)), out, broadcasts=True)
    scale = 10.0 ** abs(int(decimals)) if abs(decimals) <= sys.float_info.max_10_exp else math.inf
    rounded = rint(values * scale) / scale if decimals > 0 else rint(values / scale) * scale
    return delivered(rounded.astype(values.dtype), out, broadcasts=True)


around = round


def fabs(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The absolute value, as a float."""
    return delivered(abs(_real("fabs", x)), out, broadcasts=True)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """`x1 // x2` and `x1 % x2`."""
    return _table.floor_divide(x1, x2), _table.remainder(x1, x2)


def deg2rad(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Degrees as radians."""
    return delivered(_scaled(_real("deg2rad", x), math.pi / 180), out, broadcasts=True)


def rad2deg(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Radians as degrees."""
    return delivered(_scaled(_real("rad2deg", x), 180 / math.pi), out, broadcasts=True)


radians = deg2rad
degrees = rad2deg


def sinc(x: ArrayLike, /) -> ndarray:
    """`sin(pi x) / (pi x)`, and 1 at 0."""
    angles = _table.multiply(x, math.pi)
    return _where(angles == 0, 1, _table.sin(angles) / angles)


def isposinf(x: ArrayLike, /) -> ndarray:
    """Whether each element is plus infinity."""
    return _real("isposinf", x) == math.inf


def isneginf(x: ArrayLike, /) -> ndarray:
    """Whether each element is minus infinity."""
    return _real("isneginf", x) == -math.inf


def _unless_single(result: ndarray) -> ndarray:
    """The array itself, or for a 0-d one its scalar."""
    return result[()] if result.ndim == 0 else result


def nan_to_num(
    x: ArrayLike,
    /,
    copy: bool = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> ndarray:
    """The values with NaN and the infinities replaced; by default with 0 and the largest finite numbers.

    A replacement is a number, or an array that broadcasts to `x`. Without `copy`, the result is written to `x`.
    """
    if not copy and not isinstance(x, xp.ndarray):
        raise ValueError("nan_to_num: copy=False writes to one of our arrays; make one with asarray")
    values = xp.asarray(x)
    if values.dtype.kind not in "fc":
        return _unless_single(values.copy() if copy else values)
    largest = xp.finfo(values).max
    cases: list[tuple[Callable[[ndarray], ndarray], ArrayLike]] = [
        (_table.isnan, nan),
        (isposinf, largest if posinf is None else posinf),
        (isneginf, -largest if neginf is None else neginf),
    ]

    def replaced(part: ndarray) -> ndarray:
        result = part
        for is_case, given in cases:
            new = _operand(given)
            if type(new) not in (int, float):
                new = xp.broadcast_to(xp.asarray(new).astype(part.dtype, casting="same_kind"), part.shape)
            result = _where(is_case(part), new, result)
        return result

    result = (
        make_complex(replaced(values.real), replaced(values.imag)) if values.dtype.kind == "c" else replaced(values)
    )
    return _unless_single(delivered(result, None if copy else values))


def real(x: ArrayLike, /) -> ndarray:
    """A view of the real parts; a real array itself."""
    values = xp.asarray(x)
    parts = values["real"] if values.dtype.kind == "c" else values
    return parts[()] if xp.isscalar(x) else parts


def imag(x: ArrayLike, /) -> ndarray:
    """A view of the imaginary parts; read-only zeros for a real array."""
    values = xp.asarray(x)
    if values.dtype.kind == "c":
        parts = values["imag"]
    else:
        parts = xp.zeros_like(values, order="A")
        parts.setflags(write=False)
    return parts[()] if xp.isscalar(x) else parts


def conj(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The complex conjugate."""
    values = xp.asarray(x)
    return delivered(_core.conj(values.astype(np.int8) if values.dtype == bool else values), out, broadcasts=True)


conjugate = conj


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The argument of each complex number, from -pi to pi, or in degrees."""
    values = xp.asarray(z)
    return _core.angle(values.astype(float) if values.dtype == bool else values, deg)


def make_complex(real: ArrayLike, imag: ArrayLike) -> ndarray:
    """Complex numbers from their parts. Unlike `x + 1j * y`, it keeps infinities and -0."""
    return _core.make_complex(real, imag)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-5, atol: ArrayLike = 1e-8, equal_nan: bool = False
) -> ndarray:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself."""
    if type(rtol) in (int, float) and type(atol) in (int, float):
        return _core.isclose(a, b, rtol, atol, equal_nan)
    reference = _operand(b) * 1.0
    limit = _table.add(atol, _table.multiply(rtol, abs(reference)))
    is_near = (abs(_table.subtract(a, reference)) <= limit) & _table.isfinite(reference)
    return is_near | _core.isclose(a, b, 0, 0, equal_nan)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-5, atol: ArrayLike = 1e-8, equal_nan: bool = False
) -> bool:
    """Waits, and tells whether `isclose` holds everywhere."""
    return bool(xp.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Waits, and tells whether the shapes and all elements are equal."""
    return bool(_core.array_equal(a1, a2, equal_nan))
