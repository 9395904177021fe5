"""The functions whose arguments only Python can spell: nested lists of arrays, and functions of whole arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _functions
from ._creation import asarray, zeros_like
from ._typing import ArrayLike, DTypeLike, ndarray
from ._views import expand_dims, ndim

__all__ = ["apply_over_axes", "asarray_chkfinite", "block", "histogramdd", "mask_indices", "piecewise"]


def block(arrays: Any) -> ndarray:
    """Joins nested lists of blocks: the innermost lists along the last axis, those around them along the one before."""

    def converted(item: Any) -> Any:
        if isinstance(item, tuple):
            raise TypeError("block: only lists arrange blocks, and a tuple is no block either")
        return [*map(converted, item)] if isinstance(item, list) else asarray(item)

    return _functions.block(converted(arrays))


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: ArrayLike | None = None
) -> tuple[ndarray, list[ndarray]]:
    """The joint histogram of the columns of a matrix, or of a sequence of vectors, and a list of their edges."""
    table = asarray(sample) if ndim(sample) == 2 and hasattr(sample, "shape") else asarray(sample).T
    counts, edges = _functions.histogramdd(table, bins, range, density, weights)
    return counts, list(edges)


def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> ndarray:
    """Each piece where its condition is true, the last such winning; elsewhere a further piece, or 0.

    A piece is a number, or a function of the elements that it is for. Elementwise pieces fuse.
    """
    values = asarray(x)
    conditions = asarray(condlist, bool)
    if conditions.ndim == 0 or (conditions.ndim == 1 and values.ndim > 0):
        conditions = conditions[None]
    masks = [*condlist] if isinstance(condlist, list) and len(condlist) == len(conditions) else [*conditions]
    if len(funclist) == len(masks) + 1:
        masks.append(~_functions.any(conditions, 0))
    elif len(funclist) != len(masks):
        raise ValueError(f"piecewise: {len(masks)} conditions take as many pieces or one more, not {len(funclist)}")
    result = zeros_like(values)
    for condition, piece in zip(masks, funclist, strict=True):
        mask = asarray(condition, bool)
        result[mask] = piece(values[mask], *args, **kw) if callable(piece) else piece
    return result


def apply_over_axes(func: Callable[[ndarray, int], ndarray], a: ArrayLike, axes: int | Sequence[int]) -> ndarray:
    """`func(a, axis)` for one axis after another, each of which keeps an extent of 1."""
    values = asarray(a)
    for given in np.atleast_1d(np.asarray(axes)).tolist():
        axis = normalize_axis_index(given, values.ndim, "apply_over_axes")
        result = asarray(func(values, axis))
        if values.ndim - result.ndim not in (0, 1):
            raise ValueError(f"apply_over_axes: the function turns shape {values.shape} into {result.shape}")
        values = result if result.ndim == values.ndim else expand_dims(result, axis)
    return values


def mask_indices(n: int, mask_func: Callable[[ndarray, int], ndarray], k: int = 0) -> tuple[ndarray, ...]:
    """The rows and the columns that a function such as `triu` leaves standing in a square matrix."""
    return _functions.nonzero(mask_func(_functions.ones((n, n), int), k))


def asarray_chkfinite(a: object, dtype: DTypeLike = None, order: str | None = None) -> ndarray:
    """As `asarray`, but waits to see that no element is infinite or NaN."""
    values = asarray(a, dtype, order)
    if values.dtype.kind in "fc" and _functions.any(values - values != 0):
        raise ValueError("asarray_chkfinite: the array holds an infinity or a NaN")
    return values
