"""Finding and choosing elements. A predicate is an operator or a mask."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import lazy_array as xp

from . import _core
from ._operators import fold_with
from ._typing import ArrayLike, Operator

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "Partitioned", "argwhere", "digitize", "extract", "filter", "flatnonzero", "nonzero", "searchsorted",
    "stable_partition", "three_way_partition",
]  # fmt: skip


class Partitioned(NamedTuple):
    """The elements that pass followed by the others, and how many pass."""

    values: ndarray
    count: ndarray  # type: ignore[assignment]


def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the elements that are not zero."""
    return _core.nonzero(x)


def flatnonzero(a: ArrayLike, /) -> ndarray:
    """The row-major positions of the elements that are not zero."""
    return _core.flatnonzero(a)


def argwhere(a: ArrayLike, /) -> ndarray:
    """The coordinates of the elements that are not zero, one element to a row."""
    return xp.stack(nonzero(xp.atleast_1d(a)), 1)[:, : xp.ndim(a)]


def sought(value: ArrayLike, among: ndarray) -> ArrayLike:
    """The value of a search. An integer of more than 64 bits is a float, and among integers lies beyond them all."""
    if type(value) is not int or -(2**63) <= value < 2**64:
        return value
    return float(value) if among.dtype.kind in "fc" else math.inf if value > 0 else -math.inf


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    side: str = "left",
    sorter: ArrayLike | None = None,
    *,
    less: Operator | None = None,
) -> ndarray:
    """For each value of `x2`, where it would go in `x1`, which is sorted, or is once `sorter` has ordered it."""
    ordered = xp.asarray(x1)
    if sorter is not None:
        if xp.shape(sorter) != ordered.shape:
            raise ValueError(f"searchsorted: a sorter of shape {xp.shape(sorter)} does not order shape {ordered.shape}")
        ordered = xp.take(ordered, xp.unravel_index(sorter, ordered.size)[0])
    x2 = sought(x2, ordered)
    return _core.searchsorted(ordered, x2, side, None if less is None else fold_with(less, ordered, x2))


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """For each value, the number of its bin between rising or falling edges."""
    edges, side = xp.asarray(bins), "left" if right else "right"
    if xp.iscomplexobj(x) or xp.iscomplexobj(edges):
        raise TypeError("digitize: complex numbers have no order")
    if edges.ndim != 1:
        raise ValueError(f"digitize: the edges have one axis, not shape {edges.shape}")
    rises, falls = xp.any(edges[1:] > edges[:-1]), xp.any(edges[1:] < edges[:-1])
    xp.eval(rises, falls)
    if rises and falls:
        raise ValueError("digitize: the edges must rise or fall, not both")
    if falls:
        return len(edges) - searchsorted(edges[::-1], x, side)
    return searchsorted(edges, x, side)


def _mask(x: ndarray, predicate: Operator | ArrayLike) -> ndarray:
    return xp.asarray(xp.transform(x, predicate) if callable(predicate) else predicate, bool)


def filter(x: ArrayLike, /, predicate: Operator | ArrayLike) -> ndarray:
    """The elements that pass, in row-major order. Elementwise work and reductions on them store nothing."""
    values = xp.asarray(x)
    return _core.filter(values, _mask(values, predicate))


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """The elements where the condition is true, in row-major order."""
    values, mask = xp.ravel(arr), xp.ravel(condition)
    return filter(values, mask) if values.shape == mask.shape else xp.take(values, flatnonzero(mask))


def stable_partition(x: ArrayLike, /, predicate: Operator | ArrayLike) -> Partitioned:
    """The elements that pass, followed by the others."""
    values = xp.asarray(x)
    mask = _mask(values, predicate)
    return Partitioned(_core.stable_partition(values, mask), xp.count_nonzero(mask))


def three_way_partition(
    x: ArrayLike, /, first: Operator | ArrayLike, second: Operator | ArrayLike
) -> tuple[ndarray, ndarray, ndarray]:
    """The elements that pass `first`, the others that pass `second`, and the rest."""
    values = xp.asarray(x)
    is_first, is_second = _mask(values, first), _mask(values, second)
    return filter(values, is_first), filter(values, ~is_first & is_second), filter(values, ~is_first & ~is_second)
