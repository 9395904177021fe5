"""The functions that write to an array that they are given."""

from __future__ import annotations

import numpy as np

from . import _core, _functions
from ._creation import asarray, astype
from ._dtypes import result_type
from ._typing import ArrayLike, ndarray
from ._views import shape, size

__all__ = ["copyto", "fill_diagonal", "nan_to_num", "place", "put", "put_along_axis", "putmask"]


def delivered(result: ndarray, out: ndarray | None, *, broadcasts: bool = False) -> ndarray:
    """NumPy's `out=`: the result itself, or `out` once the result is queued to be written there."""
    if out is None:
        return result
    if not broadcasts and shape(out) != result.shape:
        raise ValueError(f"a result of shape {result.shape} does not fit an `out` of shape {shape(out)}")
    _core.copy_into(out, result)
    return out


def copyto(dst: ndarray, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    """Queues the values now, into the memory that `dst` has. By default they must be of its kind or a lower one."""
    if not isinstance(dst, ndarray):
        raise TypeError("copyto: only a lazy_array array can be written to")
    if dst.dtype.kind in "biufc":
        # A Python number takes the array's type if it is of that kind or a lower one.
        is_weak = src.__class__ in (int, float, complex) and result_type(dst, src) == dst.dtype
        src = src if is_weak else astype(asarray(src), dst.dtype, casting=casting)
    if where is not True:
        mask = asarray(where, None if hasattr(where, "dtype") else bool)
        if mask.dtype != np.bool:
            raise TypeError(f"copyto: where is a mask of bools, not of {mask.dtype}")
        src = _functions.where(_functions.broadcast_to(mask, dst.shape), src, dst)
    _core.copy_into(dst, src)


def put(a: ndarray, /, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Writes values, repeated if they are fewer, at row-major positions. Among equal positions the last wins."""
    if mode != "raise":
        ind = _functions.take(_functions.arange(size(a)), ind, mode=mode)
    if size(v) > 0:
        _core.put(a, ind, v)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """For each line along an axis, writes the values at the positions in the matching line of `indices`."""
    _core.put_along_axis(arr, indices, values, axis)


def putmask(a: ndarray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where the mask is true, writes the value at the element's own row-major position. Fewer values repeat."""
    _core.put_under_mask(a, mask, _safely_for(a, values), False)


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Writes the values one after another where the mask is true. Fewer values repeat."""
    _core.put_under_mask(arr, mask, _safely_for(arr, vals), True)


def _safely_for(array: ndarray, values: ArrayLike) -> ArrayLike:
    """As in NumPy, an array of values has to fit without loss."""
    is_array = isinstance(values, (ndarray, np.ndarray)) and not _core.is_scalar(values)
    return astype(asarray(values), array.dtype, casting="safe") if is_array and isinstance(array, ndarray) else values


def fill_diagonal(a: ndarray, val: ArrayLike, wrap: bool = False) -> None:
    """Writes values, repeated if they are fewer, to the main diagonal. With `wrap`, a tall matrix has several."""
    _core.fill_diagonal(a, val, bool(wrap))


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
    if not copy and not isinstance(x, ndarray):
        raise ValueError("nan_to_num: copy=False writes to one of our arrays; make one with asarray")
    values = asarray(x)
    result = _functions.nan_to_num(values, nan=nan, posinf=posinf, neginf=neginf)
    if not copy and values.dtype.kind in "fc":
        _core.copy_into(values, result)
    return result if copy or values.ndim == 0 else values
