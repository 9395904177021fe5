"""Elementwise functions that are not plain rows of the op table, and other names for those that are."""

from __future__ import annotations

import math
from collections.abc import Sequence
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
    return xp.nonzero(condition) if x1 is None and x2 is None else _where(condition, x1, x2)


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> ndarray:
    """For each element, the choice that goes with the first true condition."""
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, choice, default)
    return xp.asarray(default)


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
    return delivered(_core.clip(x, a_min if min is None else min, a_max if max is None else max), out, broadcasts=True)


def _inexact(x: ArrayLike) -> ndarray:
    values = xp.asarray(x)
    return values if values.dtype.kind in "fcV" else values.astype(np.result_type(values.dtype, np.float16))


def rint(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The nearest whole number as a float, ties to even."""
    return delivered(TABLE["round"](_inexact(x)), out, broadcasts=True)


def round(x: ArrayLike, /, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to so many places after the point, ties to even."""
    values = xp.asarray(x)
    if decimals == 0 or (decimals > 0 and values.dtype.kind in "biu"):
        return delivered(TABLE["round"](values), out, broadcasts=True)
    scale = 10.0 ** abs(decimals)
    rounded = rint(values * scale) / scale if decimals > 0 else rint(values / scale) * scale
    return delivered(rounded.astype(values.dtype), out, broadcasts=True)


around = round


def fabs(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The absolute value, as a float."""
    return delivered(abs(_inexact(x)), out, broadcasts=True)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """`x1 // x2` and `x1 % x2`."""
    return _table.floor_divide(x1, x2), _table.remainder(x1, x2)


def deg2rad(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Degrees as radians."""
    return delivered(_inexact(x) * (math.pi / 180), out, broadcasts=True)


def rad2deg(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Radians as degrees."""
    return delivered(_inexact(x) * (180 / math.pi), out, broadcasts=True)


radians = deg2rad
degrees = rad2deg


def sinc(x: ArrayLike, /) -> ndarray:
    """`sin(pi x) / (pi x)`, and 1 at 0."""
    angles = _table.multiply(x, math.pi)
    return _where(angles == 0, 1, _table.sin(angles) / angles)


def isposinf(x: ArrayLike, /) -> ndarray:
    """Whether each element is plus infinity."""
    return _table.equal(x, math.inf)


def isneginf(x: ArrayLike, /) -> ndarray:
    """Whether each element is minus infinity."""
    return _table.equal(x, -math.inf)


def nan_to_num(
    x: ArrayLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> ndarray:
    """The values with NaN and the infinities replaced; by default with 0 and the largest finite numbers."""
    values = xp.asarray(x)
    if values.dtype.kind == "c":
        return make_complex(*(nan_to_num(p, nan=nan, posinf=posinf, neginf=neginf) for p in (values.real, values.imag)))
    if values.dtype.kind != "f":
        return values.copy()
    largest = xp.finfo(values).max
    finite = _where(isposinf(values), largest if posinf is None else float(posinf), values)
    finite = _where(isneginf(values), -largest if neginf is None else float(neginf), finite)
    return _where(_table.isnan(values), float(nan), finite)


def real(x: ArrayLike, /) -> ndarray:
    """A view of the real parts; a real array itself."""
    values = xp.asarray(x)
    return values["real"] if values.dtype.kind == "c" else values


def imag(x: ArrayLike, /) -> ndarray:
    """A view of the imaginary parts; zeros for a real array."""
    values = xp.asarray(x)
    return values["imag"] if values.dtype.kind == "c" else xp.zeros_like(values)


def conj(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The complex conjugate."""
    return delivered(_core.conj(x), out, broadcasts=True)


conjugate = conj


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The argument of each complex number, from -pi to pi, or in degrees."""
    return _core.angle(z, deg)


def make_complex(real: ArrayLike, imag: ArrayLike) -> ndarray:
    """Complex numbers from their parts. Unlike `x + 1j * y`, it keeps infinities and -0."""
    return _core.make_complex(real, imag)


def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> ndarray:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself."""
    return _core.isclose(a, b, rtol, atol, equal_nan)


def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Waits, and tells whether `isclose` holds everywhere."""
    return bool(xp.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Waits, and tells whether the shapes and all elements are equal."""
    return bool(_core.array_equal(a1, a2, equal_nan))
