"""Sorts and order statistics. Sorts are stable in both directions, and put NaNs last. `less` is an operator."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

import lazy_array as xp

from . import _core
from ._errors import both
from ._operators import comparing
from ._typing import ArrayLike, Axes, Operator

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "Indexed", "Keyed", "argpartition", "argsort", "lexsort", "median", "partition", "percentile", "quantile", "sort",
    "sort_by_key", "top_k",
]  # fmt: skip


class Keyed(NamedTuple):
    """Keys, and the value that goes with each."""

    keys: ndarray
    values: ndarray


class Indexed(NamedTuple):
    """Elements, and where each stood."""

    values: ndarray
    indices: ndarray


def _check_kind(kind: object) -> None:
    """A stable sort serves for every kind."""
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f'sort: the kind is "quicksort", "mergesort", "heapsort" or "stable", not {kind!r}')


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
    less: Operator | None = None,
) -> ndarray:
    """The elements in order along an axis; with None, along one axis for all."""
    _check_kind(kind)
    values = xp.asarray(x)
    return _core.sort(values, comparing(less, values), (axis, descending))


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
    less: Operator | None = None,
) -> ndarray:
    """The positions along the axis from which `sort` takes its elements."""
    _check_kind(kind)
    values = xp.atleast_1d(x)
    return _core.argsort(values, comparing(less, values), (axis, descending))


def lexsort(keys: Iterable[ArrayLike], axis: int = -1) -> ndarray:
    """The positions that sort by the last key, then by the one before, and so on."""
    columns = [xp.asarray(each) for each in keys]
    if not columns:
        raise TypeError("lexsort: takes one key or more")
    first, *others = columns
    if any(each.shape != first.shape for each in others):
        raise ValueError(f"lexsort: keys of shapes {[each.shape for each in columns]} differ")
    if first.ndim == 0:
        return argsort(first, axis)[0]
    order = argsort(first, axis)
    for key in others:
        order = xp.take_along_axis(order, argsort(xp.take_along_axis(key, order, axis), axis), axis)
    return order


def argpartition(a: ArrayLike, kth: ArrayLike, axis: int | None = -1) -> ndarray:
    """The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not."""
    return _having_position(argsort(a, axis), kth, axis)


def partition(a: ArrayLike, kth: ArrayLike, axis: int | None = -1) -> ndarray:
    """The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort."""
    return _having_position(sort(a, axis), kth, axis)


def _having_position(values: ndarray, kth: ArrayLike, axis: int | None) -> ndarray:
    extent, positions = values.shape[axis or 0], np.asarray(kth)
    if positions.dtype.kind not in "biu":
        raise TypeError(f"partition: positions are integers, not {positions.dtype}")
    is_outside = values.size > 0 and any(not -extent <= each < extent for each in positions.ravel().tolist())
    if is_outside or positions.ndim > 1 or positions.dtype == bool:
        raise ValueError(f"partition: {positions.tolist()} is no position, or list of them, among {extent} elements")
    return values


def sort_by_key(
    keys: ArrayLike, values: ArrayLike, axis: int | None = -1, *, descending: bool = False, less: Operator | None = None
) -> Keyed:
    """Sorts the keys, and moves the values with them."""
    keys = xp.asarray(keys)
    return Keyed(*_core.sort_by_key(keys, values, comparing(less, keys), (axis, descending)))


def top_k(x: ArrayLike, k: int, /, axis: int | None = -1, *, largest: bool = True) -> Indexed:
    """The `k` largest elements along an axis, the largest first, or the smallest. Ties go to the first position."""
    return Indexed(*_core.top_k(x, k, axis, largest))


def median(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """The middle element, or the mean of the middle two; NaN if there is one."""
    result = _core.median(a, (axis, keepdims))
    return xp.asarray(result) if keepdims else result


def _extents_along(a: ArrayLike, axis: Axes) -> Iterable[int]:
    shape = xp.shape(a)
    return shape if axis is None else [shape[each] for each in normalize_axis_tuple(axis, len(shape), "quantile")]


def quantile(a: ArrayLike, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """The value below which the fraction `q` of the elements lie, interpolated linearly. The axes of `q` come first.

    As in arithmetic, only a Python number adapts to the elements' type.
    """
    fractions = np.asarray(q)
    if fractions.ndim > 2:
        raise ValueError(f"quantile: the fractions have two axes at most, not shape {fractions.shape}")
    listed = fractions.astype(float, casting="same_kind").ravel().tolist()
    if listed and 0 in _extents_along(a, axis):
        raise both(IndexError, ValueError)(f"quantile: shape {xp.shape(a)} has no elements along the axis {axis}")
    if fractions.dtype.kind in "biu" and listed and set(listed) <= {0, 1}:
        # Nothing is interpolated, so integers keep their type and all their digits.
        ends = [(xp.max if each else xp.min)(a, axis, keepdims=keepdims) for each in listed]
        result = ends[0] if fractions.ndim == 0 else xp.stack(ends)
    else:
        dtype = None if type(q) in (int, float) else fractions.dtype
        result = _core.quantile(a, listed, fractions.ndim == 0, (axis, keepdims), dtype)
    if fractions.ndim == 2:
        result = result.reshape(fractions.shape + result.shape[1:])
    return xp.asarray(result) if keepdims else result


def percentile(a: ArrayLike, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """`quantile`, in hundredths."""
    fractions = np.asarray(q) / 100
    return quantile(a, float(fractions) if type(q) in (int, float) else fractions, axis, keepdims=keepdims)
