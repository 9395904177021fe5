"""Arrays put together from the elements of others, and writes through index arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import lazy_array as xp

from . import _core
from ._errors import both
from ._typing import ArrayLike, Axes, DTypeLike, ShapeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "append", "column_stack", "concat", "concatenate", "copyto", "delete", "diag", "diff", "dstack", "hstack", "pad",
    "put", "repeat", "roll", "stack", "take", "take_along_axis", "tile", "tril", "triu", "vstack",
]  # fmt: skip

_PAD_MODES = ("constant", "edge", "wrap", "reflect", "symmetric")


def delivered(result: ndarray, out: ndarray | None, *, broadcasts: bool = False) -> ndarray:
    """NumPy's `out=`: the result itself, or `out` once the result is queued to be written there."""
    if out is None:
        return result
    if not broadcasts and xp.shape(out) != result.shape:
        raise ValueError(f"a result of shape {result.shape} does not fit an `out` of shape {xp.shape(out)}")
    _core.copy_into(out, result)
    return out


def _parts(name: str, arrays: Iterable[ArrayLike], out: ndarray | None, dtype: DTypeLike) -> Iterable[ArrayLike]:
    """Each array goes straight to the result's type, since the type that they have in common may lose digits."""
    if out is not None and dtype is not None:
        raise TypeError(f"{name}: give out or dtype, not both")
    wanted = dtype if out is None else out.dtype
    return arrays if wanted is None else [xp.asarray(each).astype(wanted, casting="same_kind") for each in arrays]


def _with_weak_numbers(parts: list[Any]) -> list[Any]:
    """Python's numbers take the type of the arrays beside them."""
    numbers = [type(each) in (int, float, complex) for each in parts]
    if not any(numbers):
        return parts
    operands = [each if is_number else xp.asarray(each) for each, is_number in zip(parts, numbers, strict=True)]
    return [xp.asarray(each, xp.result_type(*operands)) for each in operands]


def copyto(dst: ndarray, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    """Queues the values now, into the memory that `dst` has. By default they must be of its kind or a lower one."""
    if not isinstance(dst, xp.ndarray):
        raise TypeError("copyto: only a lazy_array array can be written to")
    if dst.dtype.kind in "biufc":
        # A Python number takes the array's type if it is of that kind or a lower one.
        is_weak = type(src) in (int, float, complex) and xp.result_type(dst, src) == dst.dtype  # type: ignore[arg-type]
        src = src if is_weak else xp.astype(xp.asarray(src), dst.dtype, casting=casting)
    if where is not True:
        mask = xp.asarray(where, None if hasattr(where, "dtype") else bool)
        if mask.dtype != bool:
            raise TypeError(f"copyto: where is a mask of bools, not of {mask.dtype}")
        src = xp.where(xp.broadcast_to(mask, dst.shape), src, dst)
    _core.copy_into(dst, src)


def concatenate(
    arrays: Iterable[ArrayLike], /, axis: int | None = 0, out: ndarray | None = None, *, dtype: DTypeLike = None
) -> ndarray:
    """Joins arrays along an axis that they have; with None, end to end in row-major order."""
    if axis is None and out is None and dtype is None:
        arrays = _with_weak_numbers(list(arrays))
    return delivered(_core.concatenate(_parts("concatenate", arrays, out, dtype), axis), out)


concat = concatenate


def stack(
    arrays: Iterable[ArrayLike], /, axis: int = 0, out: ndarray | None = None, *, dtype: DTypeLike = None
) -> ndarray:
    """Joins arrays of one shape along a new axis."""
    return delivered(_core.stack(_parts("stack", arrays, out, dtype), axis), out)


def hstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays side by side: along axis 1, or their only one."""
    return _core.hstack(tup)


def vstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays one below the other; a vector is a row."""
    return _core.vstack(tup)


def column_stack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays side by side; a vector is a column."""
    return concatenate([xp.reshape(each, (-1, 1)) if xp.ndim(each) < 2 else each for each in tup], 1)


def dstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays along axis 2; a matrix is one layer."""
    return concatenate([xp.atleast_2d(each)[..., None] if xp.ndim(each) < 3 else each for each in tup], 2)


def as_positions(indices: ArrayLike) -> ndarray:
    """An empty list has no type to tell that it holds integers."""
    return xp.asarray(indices, np.intp if isinstance(indices, (list, tuple)) and xp.size(indices) == 0 else None)


def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: int | None = None) -> ndarray:
    """The array without some positions of an axis, or of the row-major order."""
    kept = xp.ones(xp.size(arr, axis), bool)
    if not isinstance(obj, slice):
        obj = as_positions(obj)
        if obj.dtype == bool and obj.shape != kept.shape:
            raise both(ValueError, IndexError)(f"delete: a mask of shape {obj.shape} does not match extent {len(kept)}")
    kept[obj] = False
    return take(arr, xp.flatnonzero(kept), axis)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    """The array followed by the values."""
    return concatenate((xp.asarray(arr), xp.asarray(values)), axis)


def roll(x: ArrayLike, /, shift: ShapeLike, axis: Axes = None) -> ndarray:
    """Shifts elements toward higher positions, wrapping round; without axes, in row-major order."""
    return _core.as_writable(_core.roll(x, shift, axis))


def tile(x: ArrayLike, /, reps: ShapeLike) -> ndarray:
    """The whole array, repeated so often along each of the last axes."""
    return _core.as_writable(_core.tile(x, reps))


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> ndarray:
    """Each element so many times along an axis, or in row-major order. An array of counts waits for their total."""
    if isinstance(repeats, (int, np.integer)):
        return _core.repeat(x, repeats, axis)
    return _core.repeat_each(x, as_positions(repeats), axis)


def _for_each_side(values: Any, rank: int) -> list[list[Any]]:
    return list(np.broadcast_to(np.asarray(values), (rank, 2)).tolist())


def pad(
    array: ArrayLike,
    pad_width: int | Sequence[int] | Sequence[Sequence[int]],
    mode: str = "constant",
    *,
    constant_values: ArrayLike | None = None,
) -> ndarray:
    """Adds a border. The modes are "constant", "edge", "wrap", "reflect" and "symmetric".

    The widths and the constants are one for all, one for each side, or such a pair for each axis.
    """
    if mode not in _PAD_MODES:
        raise ValueError(f"pad: the mode is one of {', '.join(_PAD_MODES)}, not {mode!r}")
    padded = xp.asarray(array)
    widths = _for_each_side(pad_width, padded.ndim)
    if isinstance(constant_values, np.floating) and padded.dtype.kind in "iu":
        constant_values = float(constant_values)
    if mode != "constant" or constant_values is None or xp.ndim(constant_values) == 0:
        return _core.as_writable(_core.pad(padded, widths, _PAD_MODES.index(mode), constant_values))
    # A corner takes the constant of the last axis that reaches it.
    for axis, constants in enumerate(_for_each_side(constant_values, padded.ndim)):
        for side, constant in enumerate(constants):
            border = [[0, 0] for _ in widths]
            border[axis][side] = widths[axis][side]
            padded = _core.pad(padded, border, _PAD_MODES.index(mode), constant)
    return padded if widths else padded.copy()


def tril(x: ArrayLike, /, k: int = 0) -> ndarray:
    """Zeros above the `k`th diagonal of the last two axes."""
    return _core.tril(x, k)


def triu(x: ArrayLike, /, k: int = 0) -> ndarray:
    """Zeros below the `k`th diagonal of the last two axes."""
    return _core.triu(x, k)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """The `k`th diagonal of a matrix, or the matrix that has a vector there."""
    values = xp.asarray(v)
    if values.ndim == 2:
        return xp.diagonal(values, k)
    if values.ndim != 1:
        raise ValueError(f"diag: shape {values.shape} is neither a vector's nor a matrix's")
    columns = pad(values, (max(k, 0), max(-k, 0)))
    return xp.where(xp.eye(len(columns), k=k, dtype=bool), columns, xp.zeros((), values.dtype))


def diff(
    x: ArrayLike, /, n: int = 1, axis: int = -1, prepend: ArrayLike | None = None, append: ArrayLike | None = None
) -> ndarray:
    """Each element minus the one before it, `n` times over, after joining `prepend` and `append` to the ends."""
    if n == 0:
        return xp.asarray(x)
    ends = (None if end is None else xp.asarray(end) for end in (prepend, append))
    return _core.diff_between(x, n, axis, *ends)


def take(x: ArrayLike, /, indices: ArrayLike, axis: int | None = None, out: ndarray | None = None) -> ndarray:
    """The elements at these positions of an axis, or of the row-major order."""
    values = x if axis is None or xp.ndim(x) > 0 else xp.reshape(x, 1)
    return delivered(_core.take(values, indices, axis), out)


def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """For each line along an axis, its elements at the positions in the matching line of `indices`."""
    return _core.take_along_axis(x, indices, axis)


def put(a: ndarray, /, ind: ArrayLike, v: ArrayLike) -> None:
    """Writes values, repeated if they are fewer, at row-major positions. Among equal positions the last wins."""
    if xp.size(v) > 0:
        _core.put(a, ind, v)
