"""The reductions that pass over NaNs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._reductions import lost_degrees, reduced
from ._typing import ArrayLike, Axes, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum", "nanvar"]


def nansum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: complex | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """`sum` of the elements that are not NaN."""
    return reduced("nansum", x, axis, keepdims, dtype, where, initial, 0, out)


def nanprod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: complex | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """`prod` of the elements that are not NaN."""
    return reduced("nanprod", x, axis, keepdims, dtype, where, initial, 0, out)


def nanmin(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """`min` of the elements that are not NaN."""
    return reduced("nanmin", x, axis, keepdims, None, where, initial, 0, out)


def nanmax(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """`max` of the elements that are not NaN."""
    return reduced("nanmax", x, axis, keepdims, None, where, initial, 0, out)


def nanmean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """`mean` of the elements that are not NaN."""
    return reduced("nanmean", x, axis, keepdims, dtype, where, None, 0, out)


def nanvar(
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
    """`var` of the elements that are not NaN."""
    lost = lost_degrees(ddof, correction)
    return reduced("nanvar", x, axis, keepdims, dtype, where, None, lost, out)


def nanstd(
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
    """`std` of the elements that are not NaN."""
    lost = lost_degrees(ddof, correction)
    return reduced("nanstd", x, axis, keepdims, dtype, where, None, lost, out)


def nanargmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmin` of the elements that are not NaN. If there are none, reading the result raises ValueError."""
    return reduced("nanargmin", x, axis, keepdims, None, None, None, 0, out)


def nanargmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmax` of the elements that are not NaN. If there are none, reading the result raises ValueError."""
    return reduced("nanargmax", x, axis, keepdims, None, None, None, 0, out)
