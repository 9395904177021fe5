"""Arrays of indices, and NumPy's objects that are indexed rather than called."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import lazy_array as xp

from ._assembly import as_positions
from ._typing import ArrayLike, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["fill_diagonal", "ix_", "mgrid", "ogrid", "tri", "tril_indices", "triu_indices"]


class Flat:
    """An array's elements by row-major position."""

    def __init__(self, array: ndarray) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.size

    def __iter__(self) -> Iterator[ndarray]:
        return iter(self._array.ravel())

    def __getitem__(self, key: object) -> ndarray:
        return self._array.flatten()[key]

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        xp.put(self._array, xp.arange(len(self))[key], value)


class _Grid:
    """Coordinate grids from slices, in which an imaginary step is a count of points that includes the stop."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            if isinstance(key.step, complex):
                return xp.linspace(key.start or 0, key.stop, int(abs(key.step)))
            return xp.arange(key.start or 0, key.stop, 1 if key.step is None else key.step)
        lines = [self[each] for each in key]
        common = xp.result_type(*lines)
        grids = xp.meshgrid(*(line.astype(common) for line in lines), indexing="ij", sparse=self._sparse)
        return grids if self._sparse else xp.stack(grids)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)


def _line(positions: ArrayLike) -> ndarray:
    line = as_positions(positions)
    if line.ndim != 1:
        raise ValueError(f"ix_: each argument has one axis, not shape {line.shape}")
    return xp.flatnonzero(line) if line.dtype == bool else line


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """Index arrays that pick every combination of these positions, or of the true ones of masks."""
    return xp.meshgrid(*map(_line, args), indexing="ij", sparse=True, copy=False)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> ndarray:
    """Ones at and below the `k`th diagonal, zeros above."""
    return xp.tril(xp.ones((max(N, 0), max(N if M is None else M, 0)), dtype), k)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and below the `k`th diagonal."""
    return xp.nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and above the `k`th diagonal."""
    return xp.nonzero(~tri(n, m, k - 1, bool))


def fill_diagonal(a: ndarray, val: ArrayLike) -> None:
    """Writes values, repeated if they are fewer, to the main diagonal."""
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"fill_diagonal: shape {a.shape} has no diagonal")
    step = sum(math.prod(a.shape[axis + 1 :]) for axis in range(a.ndim))
    xp.put(a, xp.arange(min(a.shape)) * step, val)
