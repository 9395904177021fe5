"""Questions about memory, answered from where NumPy would keep the elements."""

from __future__ import annotations

import types
from typing import Any

import numpy as np

from . import _core
from ._creation import asarray
from ._typing import ArrayLike, DTypeLike, ndarray

__all__ = ["isfortran", "may_share_memory", "require", "shares_memory"]

# No process has memory from here on, so each base can pretend to lie there.
_NOWHERE = 1 << 62


def _outline(array: ndarray, other: object) -> np.ndarray[Any, Any]:
    """A NumPy array that overlaps the outline of `other` just as the two share writes. It must never be read."""
    base, offset = _core.place_of(array)
    if lent := _core.lent_memory(array):
        start = np.frombuffer(lent[0], np.uint8).ctypes.data  # type: ignore[call-overload]
    else:
        start = _NOWHERE + (_NOWHERE >> 1) * (isinstance(other, ndarray) and id(_core.place_of(other)[0]) < id(base))
    description = {"shape": array.shape, "strides": array.strides, "typestr": f"|V{array.itemsize}", "version": 3}
    return np.asarray(types.SimpleNamespace(__array_interface__={**description, "data": (start + offset, True)}))


def _outlines(a: Any, b: Any) -> list[Any]:
    return [_outline(each, other) if isinstance(each, ndarray) else each for each, other in ((a, b), (b, a))]


def shares_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = -1) -> bool:
    """Whether a write to one array can change an element of the other."""
    first, second = _outlines(a, b)
    return np.shares_memory(first, second, max_work)  # type: ignore[arg-type]


def may_share_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = 0) -> bool:
    """The same, judged only by their first and last bytes. A read-only NumPy array may be an export of any of ours."""
    if any(isinstance(each, np.ndarray) and not each.flags.writeable for each in (a, b)):
        return isinstance(a, ndarray) or isinstance(b, ndarray) or np.may_share_memory(a, b)
    first, second = _outlines(a, b)
    return np.may_share_memory(first, second, max_work)  # type: ignore[arg-type]


def isfortran(a: ndarray) -> bool:
    """Whether the array is column-major, and not row-major."""
    return a.flags.fnc


def require(a: ArrayLike, dtype: DTypeLike = None, requirements: Any = None, *, like: object = None) -> ndarray:
    """The array, or a copy, as required: row-major ("C"), column-major ("F"), writable ("W"), no view ("O")."""
    letters = {each[0].upper() if each.upper() != "CONTIGUOUS" else "C" for each in requirements or ()}
    if not letters <= set("CFAWOE") or {"C", "F"} <= letters:
        raise ValueError(f"require: no array can meet {requirements!r}")
    order = "F" if "F" in letters else "C" if "C" in letters else "A"
    array = asarray(a, dtype, order)
    falls_short = ("W" in letters and not array.flags.writeable) or ("O" in letters and not array.flags.owndata)
    return array.copy(order) if falls_short else array
