"""Between row-major positions and coordinates.

One out of range raises an error that is both IndexError and ValueError, when a result is read.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import lazy_array as xp

from . import _core
from ._typing import ArrayLike, ShapeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["ravel_multi_index", "unravel_index"]


def _checked(name: str, indices: ArrayLike, extent: int) -> ndarray:
    given = xp.asarray(indices)
    if given.dtype.kind not in "biu":
        raise TypeError(f"{name}: indices are integers, not {given.dtype}")
    return _core.checked_positions(given, extent)


def _extents(name: str, shape: ShapeLike) -> tuple[int, ...]:
    extents = xp.broadcast_shapes(shape)
    if math.prod(extents) > sys.maxsize:
        raise ValueError(f"{name}: shape {extents} has more elements than int64 can count")
    return extents


def unravel_index(indices: ArrayLike, shape: ShapeLike) -> tuple[ndarray, ...]:
    """For each axis of `shape`, the coordinates of row-major positions."""
    extents = _extents("unravel_index", shape)
    positions = _checked("unravel_index", indices, math.prod(extents))
    return tuple(positions // math.prod(extents[axis + 1 :]) % extent for axis, extent in enumerate(extents))


def ravel_multi_index(multi_index: Sequence[ArrayLike], dims: ShapeLike) -> ndarray:
    """The row-major positions of coordinates, which come as one array for each axis."""
    extents = _extents("ravel_multi_index", dims)
    if len(multi_index) != len(extents):
        raise ValueError(f"ravel_multi_index: {len(multi_index)} coordinates do not match shape {extents}")
    positions = xp.zeros((), int)
    for coordinates, extent in zip(multi_index, extents, strict=True):
        positions = positions * extent + _checked("ravel_multi_index", coordinates, extent)
    return positions
