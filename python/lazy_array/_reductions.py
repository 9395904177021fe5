"""Reductions. Each works over the given axes, or all, and fuses with the work before and after it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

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
    return delivered(_core.reduce(_ROWS["sum"], x, axis, keepdims, dtype, where, initial, 0), out)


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
    return delivered(_core.reduce(_ROWS["prod"], x, axis, keepdims, dtype, where, initial, 0), out)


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
    return delivered(_core.reduce(_ROWS["min"], x, axis, keepdims, None, where, initial, 0), out)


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
    return delivered(_core.reduce(_ROWS["max"], x, axis, keepdims, None, where, initial, 0), out)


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
    return delivered(_core.reduce(_ROWS["mean"], x, axis, keepdims, dtype, where, None, 0), out)


def any(
    x: ArrayLike, /, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Whether any element is true."""
    return delivered(_core.reduce(_ROWS["any"], x, axis, keepdims, None, where, None, 0), out)


def all(
    x: ArrayLike, /, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Whether every element is true."""
    return delivered(_core.reduce(_ROWS["all"], x, axis, keepdims, None, where, None, 0), out)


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
    return delivered(_core.reduce(_ROWS["var"], x, axis, keepdims, dtype, where, None, lost), out)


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
    return delivered(_core.reduce(_ROWS["std"], x, axis, keepdims, dtype, where, None, lost), out)


def argmin(x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first least element, or of the first NaN."""
    return delivered(_core.reduce(_ROWS["argmin"], x, axis, keepdims, None, None, None, 0), out)


def argmax(x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first greatest element, or of the first NaN."""
    return delivered(_core.reduce(_ROWS["argmax"], x, axis, keepdims, None, None, None, 0), out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are not zero."""
    return _core.reduce(_ROWS["count_nonzero"], x, axis, keepdims, None, None, None, 0)


def ptp(a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False) -> ndarray:
    """The greatest element minus the least."""
    return delivered(max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims), out)


def average(a: ArrayLike, axis: Axes = None, weights: ArrayLike | None = None, *, keepdims: bool = False) -> ndarray:
    """The weighted mean. The weights have the array's shape, or run along the one axis."""
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    values, factors = xp.asarray(a), xp.asarray(weights)
    if factors.shape != values.shape:
        if not isinstance(axis, (int, np.integer)) or factors.shape != (values.shape[axis],):
            raise ValueError(f"average: weights of shape {factors.shape} do not match shape {values.shape}")
        factors = factors[(..., *[None] * (values.ndim - 1 - axis % values.ndim))]
    least = np.float64 if values.dtype.kind in "biu" else values.dtype
    factors = xp.asarray(factors, xp.result_type(values, factors, least))
    return sum(values * factors, axis, keepdims=keepdims) / sum(factors, axis, keepdims=keepdims)


amin = min
amax = max
