"""NumPy's objects that are indexed rather than called."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _functions
from ._dtypes import result_type
from ._typing import ArrayLike, DTypeLike, ndarray
from ._writes import put

__all__ = ["mgrid", "ogrid"]


class Flat:
    """An array's elements by row-major position."""

    def __init__(self, array: ndarray) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.size

    def __iter__(self) -> Iterator[ndarray]:
        return iter(self._array.ravel())

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> Any:
        return self.copy().__array__(dtype, copy)

    def copy(self) -> ndarray:
        """The elements along one axis."""
        return self._array.flatten()

    def __getitem__(self, key: object) -> ndarray:
        return self._array.flatten()[key]

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        put(self._array, _functions.arange(len(self))[key], value)


class _Grid:
    """Coordinate grids from slices, in which an imaginary step is a count of points that includes the stop."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            if isinstance(key.step, (complex, np.complexfloating)):
                return _functions.linspace(key.start or 0, key.stop, int(abs(complex(key.step))))
            return _functions.arange(key.start or 0, key.stop, 1 if key.step is None else key.step)
        lines = [self[each] for each in key]
        steps = [1.0 if isinstance(each.step, (complex, np.complexfloating)) else each.step or 1 for each in key]
        common = result_type(*steps, *(end for each in key for end in (each.start or 0, each.stop)))
        grids = _functions.meshgrid(*(line.astype(common) for line in lines), indexing="ij", sparse=self._sparse)
        return grids if self._sparse else _functions.stack(grids)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
