"""Ranges and grids. They are index arithmetic, and take no memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

import lazy_array as xp

from . import _core
from ._creation import placed
from ._typing import ArrayLike, DeviceLike, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["arange", "eye", "fromfunction", "identity", "indices", "linspace", "logspace", "meshgrid"]


def arange(
    start: ArrayLike | None = None,
    stop: ArrayLike | None = None,
    step: ArrayLike | None = 1,
    dtype: DTypeLike = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """`start`, `start + step`, ... short of `stop`; with one argument, from 0."""
    if start is None and stop is None:
        raise TypeError("arange: needs a stop")
    bounds = (0, start) if stop is None else (0 if start is None else start, stop)
    return placed(_core.arange(*bounds, 1 if step is None else step, dtype), device)


def _spaced(start: ArrayLike, stop: ArrayLike, count: int, endpoint: bool, dtype: np.dtype[Any]) -> tuple[ndarray, Any]:
    """The values along a first axis and their step, by NumPy's own arithmetic."""
    first, last = xp.asarray(start, dtype), xp.asarray(stop, dtype)
    span, intervals = last - first, count - bool(endpoint)
    position = arange(count)[(..., *[None] * span.ndim)]
    step = span / intervals if intervals > 0 else math.nan
    values = position.astype(dtype) * (step if intervals > 0 else span) + first
    return xp.where(position == count - 1, last, values) if endpoint and count > 1 else values, step


@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: int = ..., endpoint: bool = ..., retstep: Literal[False] = ...,
    dtype: DTypeLike = ..., axis: int = ..., *, device: DeviceLike = ...,
) -> ndarray: ...  # fmt: skip
@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: int = ..., endpoint: bool = ..., *, retstep: Literal[True],
    dtype: DTypeLike = ..., axis: int = ..., device: DeviceLike = ...,
) -> tuple[ndarray, ndarray]: ...  # fmt: skip
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set.

    Between arrays, the values run along a new axis. With `retstep`, the result is paired with the step.
    """
    count = operator.index(num)
    if count < 0:
        raise ValueError(f"linspace: the count {count} is negative")
    ends: list[Any] = [end if isinstance(end, (int, float, complex)) else xp.asarray(end) for end in (start, stop)]
    working = xp.result_type(*ends, 1.0)
    wanted = working if dtype is None else np.dtype(dtype)
    are_numbers = not any(isinstance(end, xp.ndarray) for end in ends)
    if are_numbers and not retstep and axis == 0 and (working.kind != "c" or wanted.kind == "c"):
        return placed(_core.linspace(*map(working.type, ends), count, endpoint, wanted), device)
    values, step = _spaced(ends[0], ends[1], count, endpoint, working)
    values = xp.moveaxis(values, 0, axis)
    result = placed((xp.floor(values) if wanted.kind in "iu" else values).astype(wanted), device)
    return (result, step) if retstep else result


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> ndarray:
    """`base` to the powers that `linspace` gives."""
    if xp.ndim(base) > 0:
        rank = max(xp.ndim(each) for each in (start, stop, base))
        start, stop, base = (xp.array(each, copy=None, ndmin=rank) for each in (start, stop, base))
        base = xp.expand_dims(base, axis)
    return xp.asarray(xp.power(base, linspace(start, stop, num, endpoint, axis=axis)), dtype)


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: DTypeLike = None, *, device: DeviceLike = None
) -> ndarray:
    """Ones on the `k`th diagonal above the main one, zeros elsewhere."""
    return placed(_core.eye(n_rows, n_rows if n_cols is None else n_cols, k, dtype), device)


def identity(n: int, dtype: DTypeLike = None) -> ndarray:
    """The identity matrix."""
    return eye(n, dtype=dtype)


def meshgrid(*arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> tuple[ndarray, ...]:
    """Coordinate grids from coordinate vectors. "xy" swaps the first two axes, as plots do; "ij" keeps them.

    Without `copy`, they are views of the vectors. Neither kind takes memory.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f'meshgrid: indexing is "xy" or "ij", not {indexing!r}')
    if copy:
        return _core.meshgrid(arrays, indexing == "xy", sparse)
    places = [1, 0, *range(2, len(arrays))] if indexing == "xy" and len(arrays) > 1 else range(len(arrays))
    lines = [
        xp.reshape(each, [-1 if axis == place else 1 for axis in range(len(arrays))])
        for each, place in zip(arrays, places, strict=True)
    ]
    return tuple(lines) if sparse else xp.broadcast_arrays(*lines)


def _grids(shape: Sequence[int], dtype: DTypeLike) -> tuple[ndarray, ...]:
    return meshgrid(*(arange(extent, dtype=dtype) for extent in xp.broadcast_shapes(shape)), indexing="ij")


def indices(dimensions: Sequence[int], dtype: DTypeLike = int) -> ndarray:
    """The coordinates of every element of a shape, stacked along a first axis."""
    grids = _grids(dimensions, dtype)
    return xp.stack(grids) if grids else xp.zeros(0, dtype)


def fromfunction(function: Callable[..., ndarray], shape: Sequence[int], *, dtype: DTypeLike = float) -> ndarray:
    """The function of the coordinate grids of a shape."""
    return function(*_grids(shape, dtype))
