"""The same elements in another arrangement. Where NumPy's result shares writes with its source, so does ours."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core, _creation, _functions
from ._creation import asarray, resolved_order, zeros_like
from ._traced_numbers import as_traced
from ._typing import ArrayLike, Axes, ShapeLike, ndarray

__all__ = [
    "array_split", "as_strided", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to", "diag",
    "diagonal", "dsplit", "expand_dims", "flip", "fliplr", "flipud", "hsplit", "imag", "isscalar", "ix_",
    "matrix_transpose", "meshgrid", "moveaxis", "ndim", "permute_dims", "ravel", "real", "real_if_close", "reshape",
    "rollaxis", "rot90", "shape", "size", "sliding_window_view", "split", "squeeze", "swapaxes", "transpose",
    "trim_zeros", "unstack", "vsplit",
]  # fmt: skip


def shape(a: ArrayLike, /) -> tuple[int, ...]:
    """The extents."""
    return a.shape if isinstance(a, ndarray) else np.asarray(as_traced(a)).shape


def ndim(a: ArrayLike, /) -> int:
    """The number of axes."""
    return a.ndim if isinstance(a, ndarray) else np.asarray(as_traced(a)).ndim


def size(a: ArrayLike, /, axis: Axes = None) -> int:
    """The number of elements, in all or along some axes."""
    extents = shape(a)
    return math.prod(extents if axis is None else (extents[at] for at in normalize_axis_tuple(axis, len(extents))))


def isscalar(element: object) -> bool:
    """Whether this is a number, or a result that is a scalar in NumPy, such as a reduction or an element."""
    return _core.is_scalar(element) or np.isscalar(element)


def reshape(x: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> ndarray:
    """The same elements under another shape, in which one extent may be -1."""
    if order == "K":
        raise ValueError('reshape: the order is "C", "F" or "A", not "K"')
    if order == "C" or resolved_order(order, x := asarray(x)) != "F":
        return _core.reshape(x, shape, copy)
    return _core.reshape(transpose(x), np.atleast_1d(np.asarray(shape)).tolist()[::-1], copy).T


def ravel(a: ArrayLike, /, order: str = "C") -> ndarray:
    """The elements along one axis: a view if they lie in that order without gaps. "K" is the order in memory."""
    array = asarray(a)
    letter = resolved_order("C" if order is None else order, array)
    if letter != "C":
        array = array.transpose(_core.iteration_order([array]) if letter == "K" else None)
    return _core.reshape(array, -1, None if _core.is_contiguous(array, False) else True)


def transpose(a: ArrayLike, /, axes: Axes = None) -> ndarray:
    """The axes in the given order, or reversed."""
    return _core.transpose(a, axes)


def permute_dims(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    """The axes in the given order, or reversed."""
    return _core.transpose(x, axes)


def swapaxes(a: ArrayLike, /, axis1: int, axis2: int) -> ndarray:
    """Exchanges two axes."""
    order = list(range(ndim(a)))
    first, second = (normalize_axis_index(axis, len(order), "swapaxes") for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return _core.transpose(a, order)


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Exchanges the last two axes."""
    return swapaxes(x, -2, -1)


def moveaxis(x: ArrayLike, /, source: int | Sequence[int], destination: int | Sequence[int]) -> ndarray:
    """Moves axes to new places; the others keep their order."""
    rank = ndim(x)
    moved, places = (normalize_axis_tuple(axes, rank, "moveaxis") for axes in (source, destination))
    if len(moved) != len(places):
        raise ValueError(f"moveaxis: axes {source} cannot move to {destination}")
    others = (axis for axis in range(rank) if axis not in moved)
    return _core.transpose(x, [moved[places.index(at)] if at in places else next(others) for at in range(rank)])


def rollaxis(a: ArrayLike, /, axis: int, start: int = 0) -> ndarray:
    """Moves an axis to before the one that is at `start` now."""
    rank = ndim(a)
    moved, before = normalize_axis_index(axis, rank), rank if start == rank else normalize_axis_index(start, rank)
    return moveaxis(a, moved, before - (moved < before))


def _indexed(x: ArrayLike, rank: int, axes: Iterable[int], item: object) -> ndarray:
    """A view with `item` as the index at some of `rank` places."""
    return asarray(x)[(*(item if place in axes else slice(None) for place in range(rank)), ...)]


def expand_dims(x: ArrayLike, /, axis: int | Sequence[int] = 0) -> ndarray:
    """Adds axes of extent 1 at the given places in the result."""
    rank = ndim(x) + (len(axis) if isinstance(axis, Sequence) else 1)
    added, extents = normalize_axis_tuple(axis, rank, "expand_dims"), iter(shape(x))
    return _core.reshape(asarray(x), [1 if place in added else next(extents) for place in range(rank)], None)


def squeeze(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    """Drops the given axes, which have extent 1, or else all that have."""
    extents = shape(x)
    if not extents and axis in (None, (), 0, -1):
        return x if isinstance(x, ndarray) else asarray(x)
    units = [each for each, extent in enumerate(extents) if extent == 1]
    dropped = units if axis is None else normalize_axis_tuple(axis, len(extents), "squeeze")
    if not set(dropped) <= set(units):
        raise ValueError(f"squeeze: axis {axis} of shape {extents} is not of extent 1")
    return _indexed(x, len(extents), dropped, 0)


def flip(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    """Reverses the given axes, or all."""
    rank = ndim(x)
    if axis is None and rank > 0 and isinstance(x, ndarray):
        return x[(slice(None, None, -1),) * rank]
    axes = range(rank) if axis is None else normalize_axis_tuple(axis, rank, "flip")
    return _indexed(x, rank, axes, slice(None, None, -1)) if rank > 0 else asarray(x)[()]


def flipud(m: ArrayLike, /) -> ndarray:
    """Reverses the first axis."""
    return flip(m, 0)


def fliplr(m: ArrayLike, /) -> ndarray:
    """Reverses the second axis."""
    return flip(m, 1)


def rot90(m: ArrayLike, /, k: int = 1, axes: tuple[int, int] = (0, 1)) -> ndarray:
    """Turns by so many right angles, from the first of two axes toward the second."""
    turned = asarray(m)[...]
    if len(normalize_axis_tuple(axes, turned.ndim, "rot90")) != 2:
        raise ValueError(f"rot90: takes two axes, not {axes}")
    for _ in range(k % 4):
        turned = swapaxes(flip(turned, axes[1]), *axes)
    return turned


def _with_rank(arrays: Sequence[ArrayLike], rank: int) -> Any:
    results = tuple(_creation.array(each, copy=None, ndmin=rank) for each in arrays)
    return results[0] if len(results) == 1 else results


@overload
def atleast_1d(a: ArrayLike, /) -> ndarray: ...
@overload
def atleast_1d(*arys: ArrayLike) -> tuple[ndarray, ...]: ...
def atleast_1d(*arys: ArrayLike) -> Any:
    """The array, with an axis added if it has none; for several arrays, a tuple."""
    return _with_rank(arys, 1)


@overload
def atleast_2d(a: ArrayLike, /) -> ndarray: ...
@overload
def atleast_2d(*arys: ArrayLike) -> tuple[ndarray, ...]: ...
def atleast_2d(*arys: ArrayLike) -> Any:
    """The array, with axes added in front until it has two; for several arrays, a tuple."""
    return _with_rank(arys, 2)


def atleast_3d(*arys: ArrayLike) -> Any:
    """The array with three axes or more: a vector lies along axis 1, and a matrix is one layer. Or a tuple."""
    results = tuple(each[..., None] if each.ndim < 3 else each for each in map(atleast_2d, arys))
    return results[0] if len(results) == 1 else results


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """The array at each position along an axis."""
    rows = moveaxis(x, axis, 0)
    return tuple(rows[position] for position in range(len(rows)))


def array_split(ary: ArrayLike, /, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[ndarray]:
    """So many parts, of which the first may be one longer, or the parts between the given positions."""
    array = asarray(ary)
    axis = normalize_axis_index(axis, array.ndim, "split")
    if ndim(indices_or_sections) > 0:
        cuts = np.asarray(indices_or_sections).tolist()
    elif (count := np.asarray(indices_or_sections).item()) > 0:
        length, longer = divmod(array.shape[axis], count)
        cuts = [part * length + min(part, longer) for part in range(1, count)]
    else:
        raise ValueError(f"split: cannot make {count} parts")
    bounds = zip([None, *cuts], [*cuts, None], strict=True)
    return [_indexed(array, array.ndim, [axis], slice(start, stop)) for start, stop in bounds]


def split(ary: ArrayLike, /, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[ndarray]:
    """So many equal parts, or the parts between the given positions."""
    parts = array_split(ary, indices_or_sections, axis)
    if ndim(indices_or_sections) == 0 and parts[0].shape != parts[-1].shape:
        raise ValueError(f"split: extent {size(ary, axis)} has no {len(parts)} equal parts; array_split allows others")
    return parts


def hsplit(ary: ArrayLike, /, indices_or_sections: int | Sequence[int]) -> list[ndarray]:
    """`split` along axis 1, or the only one."""
    return split(ary, indices_or_sections, int(ndim(ary) > 1))


def vsplit(ary: ArrayLike, /, indices_or_sections: int | Sequence[int]) -> list[ndarray]:
    """`split` along axis 0, of two or more."""
    if ndim(ary) < 2:
        raise ValueError(f"vsplit: shape {shape(ary)} has no rows; use split")
    return split(ary, indices_or_sections)


def dsplit(ary: ArrayLike, /, indices_or_sections: int | Sequence[int]) -> list[ndarray]:
    """`split` along axis 2, of three or more."""
    if ndim(ary) < 3:
        raise ValueError(f"dsplit: shape {shape(ary)} has no layers; use split")
    return split(ary, indices_or_sections, 2)


def trim_zeros(filt: Any, trim: str = "fb", axis: Axes = None) -> Any:
    """A view without the zeros at the front and back, or the slices of zeros along some axes. Waits to find them."""
    array, ends = asarray(filt), trim.lower()
    kept = _functions.trim_zeros(array, ends, axis).shape
    rest = array.shape if ends == "b" else kept if ends == "f" else _functions.trim_zeros(array, "f", axis).shape
    key = tuple(
        slice(whole - left, whole - left + count) for whole, left, count in zip(array.shape, rest, kept, strict=True)
    )
    return filt[key[0]] if len(key) == 1 and isinstance(filt, (list, tuple)) else array[key] if key else filt


def broadcast_to(x: ArrayLike, /, shape: ShapeLike, subok: bool = False) -> ndarray:
    """A read-only view with the values repeated to a shape that they broadcast to."""
    return _core.broadcast_view(x, shape, False)


def broadcast_arrays(*arrays: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    """Views of the arrays under their common shape."""
    given = [asarray(each) for each in arrays]
    common = _functions.broadcast_shapes(*(each.shape for each in given))
    return tuple(each if each.shape == common else _core.broadcast_view(each, common, True) for each in given)


def diagonal(a: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """A read-only view of the diagonal `offset` places above the main one of two axes, as a new last axis."""
    return _core.diagonal_view(a, offset, axis1, axis2, False)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """The `k`th diagonal of a matrix, or the matrix that has a vector there."""
    return diagonal(v, k) if ndim(v) == 2 else _functions.diag(v, k)


def meshgrid(*arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> tuple[ndarray, ...]:
    """Coordinate grids from coordinate vectors. "xy" swaps the first two axes, as plots do; "ij" keeps them.

    Without `copy`, they are views of the vectors. Neither kind takes memory.
    """
    grids = _functions.meshgrid(*arrays, indexing=indexing, sparse=sparse or not copy)
    if copy:
        return grids
    lines = [reshape(each, grid.shape) for each, grid in zip(arrays, grids, strict=True)]
    return tuple(lines) if sparse else broadcast_arrays(*lines)


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """Index arrays that pick every combination of these positions, as views of them, or of the true ones of masks."""
    return tuple(
        reshape(each, line.shape) if isinstance(each, ndarray) and each.dtype == line.dtype else line
        for each, line in zip(args, _functions.ix_(*args), strict=True)
    )


def real(x: ArrayLike, /) -> ndarray:
    """A view of the real parts; a real array itself."""
    values = asarray(x)
    parts = values["real"] if values.dtype.kind == "c" else values
    return parts[()] if isscalar(x) else parts


def imag(x: ArrayLike, /) -> ndarray:
    """A view of the imaginary parts; read-only zeros for a real array."""
    values = asarray(x)
    if values.dtype.kind == "c":
        parts = values["imag"]
    else:
        parts = zeros_like(values, order="A")
        parts.setflags(write=False)
    return parts[()] if isscalar(x) else parts


def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """A view of the real parts, if every imaginary part is below `tol` epsilons, or below a `tol` of at most 1."""
    values = asarray(a)
    return values if _functions.real_if_close(values, tol).dtype == values.dtype else real(values)


def sliding_window_view(
    x: ArrayLike, window_shape: ShapeLike, axis: Axes = None, *, subok: bool = False, writeable: bool = False
) -> ndarray:
    """A view of every window of the given extents over the given axes, or all."""
    return _core.windows_view(x, window_shape, axis, bool(writeable))


def as_strided(
    x: ArrayLike,
    shape: ShapeLike | None = None,
    strides: ShapeLike | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> ndarray:
    """A view of the array's memory under other extents and byte strides.

    Raises IndexError rather than reach outside the array's base.
    """
    array = asarray(x)
    if isinstance(x, np.ndarray) and x.size > 1 and np.squeeze(x).strides != squeeze(array).strides:
        raise ValueError("as_strided: a copy of this NumPy array has other strides; convert it with asarray first")
    extents = array.shape if shape is None else _functions.broadcast_shapes(shape)
    if strides is None:
        strides = _creation.empty(extents, array.dtype).strides if array.flags.c_contiguous else array.strides
    return _core.strided_view(array, extents, strides, bool(writeable))


def einsum_view(arguments: Sequence[Any]) -> ndarray | None:
    """The result of `einsum(*arguments)` if that has one operand and sums nothing, and so is a view."""
    place = int(isinstance(arguments[0], str))
    if len(arguments) not in ((2,) if place else (2, 3)) or not isinstance(array := arguments[place], ndarray):
        return None
    # NumPy labels one element with a bit for each axis in its strides. Those of its view tell which axes it joins.
    element = np.ndarray((1,) * array.ndim, bool, bytearray(1), 0, [1 << axis for axis in range(array.ndim)])
    answer = np.einsum(*arguments[:place], element, *arguments[place + 1 :])
    if not np.may_share_memory(answer, element):
        return None
    joined = [[axis for axis in range(array.ndim) if bits >> axis & 1] for bits in answer.strides]
    if any(array.shape[axis] != array.shape[axes[0]] for axes in joined for axis in axes):
        return None
    extents = [array.shape[axes[0]] for axes in joined]
    return as_strided(array, extents, [sum(array.strides[axis] for axis in axes) for axes in joined])
