"""Reductions. Each works over the given axes, or all, and fuses with the work before and after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

import lazy_array as xp

from . import _core
from ._assembly import delivered
from ._typing import ArrayLike, Axes, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "average", "count_nonzero", "max", "mean", "min", "prod", "ptp",
    "std", "sum", "var",
]  # fmt: skip

_ROWS = _core.reduction_rows
# The others take the axis 0 or -1 of a 0-d array.
_STRICT_ABOUT_AXES = ("mean", "var", "std")


def type_for_out(x: ArrayLike, dtype: DTypeLike, out: ndarray | None) -> DTypeLike:
    """The type that a fold computes in: `dtype`, or else what the elements and `out` have in common, if given."""
    return dtype if dtype is not None or out is None else xp.result_type(xp.asarray(x), out)


def converted_into(result: ndarray, out: ndarray | None) -> ndarray:
    """A fold's `out=`, which unlike a ufunc's may be of any type."""
    return result if out is None else delivered(xp.asarray(result, out.dtype), out)


def reduced(
    name: str,
    x: ArrayLike,
    axis: Axes,
    keepdims: bool,
    dtype: DTypeLike,
    where: ArrayLike | None,
    initial: complex | None,
    ddof: float,
    out: ndarray | None,
) -> ndarray:
    """One of the engine's reductions, in the type that NumPy chooses."""
    if type(axis) is int and -1 <= axis <= 0 and name not in _STRICT_ABOUT_AXES and xp.ndim(x) == 0:
        axis = None
    if out is None:
        return _core.reduce(_ROWS[name], x, axis, keepdims, dtype, where, initial, ddof)
    values, kind = xp.asarray(x), name.removeprefix("nan")
    is_inexact = values.dtype.kind in "fc"
    if kind in ("sum", "prod", "min", "max") or (kind == "mean" and is_inexact):
        dtype = type_for_out(values, dtype, out)
    elif kind in ("var", "std") and is_inexact and dtype is None:
        dtype = np.finfo(xp.result_type(values, out)).dtype
    if kind in ("min", "max") and np.dtype(dtype).kind == "c":
        dtype = xp.finfo(dtype).dtype
    result = _core.reduce(_ROWS[name], values, axis, keepdims, dtype, where, initial, ddof)
    if result.shape == out.shape:
        if kind in ("argmin", "argmax") and not xp.can_cast(out, np.intp):
            raise TypeError(f"{name}: `out` holds positions, which are integers up to int64, not {out.dtype}")
        if kind in _STRICT_ABOUT_AXES and kind != name and is_inexact and out.dtype.kind not in "fc":
            raise TypeError(f"{name}: the result may be NaN, which an `out` of {out.dtype} cannot hold")
    return delivered(result, out) if kind == "std" and out.dtype.kind not in "fc" else converted_into(result, out)


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: complex | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """The sum, added in blocks in a fixed order. Narrow integers widen to 64 bits."""
    return reduced("sum", x, axis, keepdims, dtype, where, initial, 0, out)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: complex | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """The product. Narrow integers widen to 64 bits."""
    return reduced("prod", x, axis, keepdims, dtype, where, initial, 0, out)


def min(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """The least element; NaN if there is one."""
    return reduced("min", x, axis, keepdims, None, where, initial, 0, out)


def max(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """The greatest element; NaN if there is one."""
    return reduced("max", x, axis, keepdims, None, where, initial, 0, out)


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The arithmetic mean; float64 for integers."""
    return reduced("mean", x, axis, keepdims, dtype, where, None, 0, out)


def any(
    x: ArrayLike, /, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Whether any element is true."""
    return reduced("any", x, axis, keepdims, None, where, None, 0, out)


def all(
    x: ArrayLike, /, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Whether every element is true."""
    return reduced("all", x, axis, keepdims, None, where, None, 0, out)


def lost_degrees(ddof: float, correction: float | None) -> float:
    """What a variance takes from the count. NumPy and the array API standard each have a name for it."""
    if correction is not None and ddof != 0:
        raise ValueError("give ddof or correction, not both")
    return ddof if correction is None else correction


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> ndarray:
    """The variance. The divisor is the count minus `ddof`, or minus `correction`."""
    lost = lost_degrees(ddof, correction)
    return reduced("var", x, axis, keepdims, dtype, where, None, lost, out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> ndarray:
    """The standard deviation. The divisor is the count minus `ddof`, or minus `correction`."""
    lost = lost_degrees(ddof, correction)
    return reduced("std", x, axis, keepdims, dtype, where, None, lost, out)


def argmin(x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first least element, or of the first NaN."""
    return reduced("argmin", x, axis, keepdims, None, None, None, 0, out)


def argmax(x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first greatest element, or of the first NaN."""
    return reduced("argmax", x, axis, keepdims, None, None, None, 0, out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are not zero."""
    return reduced("count_nonzero", x, axis, keepdims, None, None, None, 0, None)


def ptp(a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False) -> ndarray:
    """The greatest element minus the least."""
    greatest = max(a, axis, keepdims=keepdims)
    if out is not None:
        greatest = xp.asarray(greatest, out.dtype)
    return delivered(greatest - min(a, axis, keepdims=keepdims), out)


def average(
    a: ArrayLike, axis: Axes = None, weights: ArrayLike | None = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """The weighted mean, and with `returned` the total weight too. Waits to see that this is not 0.

    The weights have the array's shape, or that of the given axes.
    """
    values = xp.asarray(a)
    axes = None if axis is None else normalize_axis_tuple(axis, values.ndim, "average")
    if weights is None:
        result = mean(values, axes, keepdims=keepdims)
        return (result, xp.full_like(result, values.size / (result.size or 1))[()]) if returned else result
    factors = xp.asarray(weights)
    if factors.shape != values.shape:
        if axes is None:
            raise TypeError(f"average: weights of shape {factors.shape} for shape {values.shape} need an axis")
        if factors.shape != tuple(values.shape[each] for each in axes):
            raise ValueError(f"average: weights of shape {factors.shape} do not match axes {axes} of {values.shape}")
        extents = [extent if each in axes else 1 for each, extent in enumerate(values.shape)]
        factors = factors.transpose(np.argsort(axes).tolist()).reshape(extents)
    least = np.float64 if values.dtype.kind in "biu" else values.dtype
    factors = xp.asarray(factors, xp.result_type(values, factors, least))
    total = sum(factors, axes, keepdims=keepdims)
    if any(total == 0):
        raise ZeroDivisionError("average: the weights add up to 0")
    result = sum(values * factors, axes, keepdims=keepdims) / total
    return (result, xp.broadcast_to(total, result.shape).copy()[()]) if returned else result


amin = min
amax = max
