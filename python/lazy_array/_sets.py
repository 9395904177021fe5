"""Distinct elements, membership and counting by bin."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import lazy_array as xp

from . import _core
from ._searching import sought
from ._typing import ArrayLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "bincount", "histogram", "histogram_even", "isin", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


class UniqueAllResult(NamedTuple):
    """The distinct elements, where each first occurs, the place among them of each element, and their counts."""

    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    """The distinct elements, and how often each occurs."""

    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    """The distinct elements, and the positions among them from which `take` rebuilds the array."""

    values: ndarray
    inverse_indices: ndarray


def unique_values(x: ArrayLike, /) -> ndarray:
    """The distinct elements, sorted. Every NaN is distinct."""
    return _core.unique(x, False)


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    return UniqueCountsResult(*_core.unique_counts(x))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, and all else that is known of them."""
    return UniqueAllResult(*map(_core.as_writable, _core.unique_all(x)))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the place among them of each element."""
    parts = unique_all(x)
    return UniqueInverseResult(parts.values, parts.inverse_indices)


def _with_one_nan(parts: UniqueAllResult) -> UniqueAllResult:
    """NaNs come last, each as a value of its own."""
    nans = int(xp.count_nonzero(xp.isnan(parts.values))) if parts.values.dtype.kind in "fc" else 0
    if nans < 2:
        return parts
    kept = len(parts.values) - nans + 1
    counts = xp.where(xp.arange(kept) == kept - 1, nans, parts.counts[:kept])
    inverse = xp.minimum(parts.inverse_indices, kept - 1)
    return UniqueAllResult(parts.values[:kept], parts.indices[:kept], inverse, counts)


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct elements, sorted; with any of the flags, a tuple that has those parts of `unique_all` too."""
    wanted = (True, return_index, return_inverse, return_counts)
    if not any(wanted[1:]):
        return _core.unique(ar, equal_nan)
    parts = _with_one_nan(unique_all(ar)) if equal_nan else unique_all(ar)
    return tuple(part for part, is_wanted in zip(parts, wanted, strict=True) if is_wanted)


def isin(x1: ArrayLike, x2: ArrayLike, /, assume_unique: bool = False, invert: bool = False) -> ndarray:
    """Whether each element of `x1` equals one of `x2`, or with `invert`, none."""
    elements = xp.asarray(x1)
    found = _core.isin(elements, sought(x2, elements))
    return xp.asarray(~found if invert else found)


def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """The count or weight in each bin, and the edges. A bin holds its left edge, and the last its right one too."""
    values, given = xp.asarray(a), np.asarray(bins)
    if given.ndim > 1:
        raise ValueError(f"histogram: the edges have one axis, not shape {given.shape}")
    if given.ndim == 0 and range is not None and values.dtype.kind == "f":
        # Bounds that are not Python numbers count in the type of the edges.
        values = xp.asarray(values, xp.result_type(values, *range))
    counts, edges = _core.histogram(values, given.tolist(), None if given.ndim else range, weights)
    if given.ndim == 1:
        edges = xp.asarray(given, device=counts.device)
    return counts / xp.diff(edges).astype(float) / counts.sum() if density else counts, edges


def histogram_even(x: ArrayLike, /, bins: int, low: float, high: float) -> ndarray:
    """The counts in so many even bins from `low` up to `high`, which is excluded."""
    return _core.histogram_even(x, bins, low, high)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> ndarray:
    """How often each integer from 0 to the greatest occurs, or its total weight. Waits for the greatest."""
    return _core.bincount(x, weights, minlength)
