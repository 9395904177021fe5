"""Exceptions that a clause for NumPy's class catches, as well as one for the class that our manual names."""

from typing import Any

import numpy as np
from numpy._core._exceptions import UFuncTypeError

#: In the order of `numpy_class` in lib/core/numpy_class.hpp.
NUMPY_CLASSES = (
    np.exceptions.AxisError, OverflowError, UFuncTypeError, np.linalg.LinAlgError, IndexError, ValueError, TypeError,
    ZeroDivisionError,
)  # fmt: skip

_joined: dict[tuple[type[Exception], ...], type[Exception]] = {}


def both(numpys: type[Exception], ours: type[Exception]) -> type[Exception]:
    """The class that is NumPy's first, and ours too."""
    if issubclass(numpys, ours):
        return numpys
    bases = numpys, ours
    if bases not in _joined:
        members = {"__module__": "lazy_array", "__reduce__": lambda error: (_unpickled, (*bases, error.args))}
        _joined[bases] = type(numpys.__name__, bases, members)
    return _joined[bases]


def _unpickled(numpys: type[Exception], ours: type[Exception], arguments: tuple[Any, ...]) -> Exception:
    return both(numpys, ours)(*arguments)


def class_for(position: int, ours: type[Exception]) -> type[Exception]:
    """What the extension raises for an error of the engine that names a class of NumPy's."""
    return both(NUMPY_CLASSES[position], ours)


class LackingType(TypeError):
    """An element type that NumPy has, and no array of ours can hold."""


def is_held(dtype: np.dtype[Any]) -> bool:
    """Whether our arrays can hold these numbers, dates or durations."""
    return dtype.kind in "biufcMm" and dtype.char not in "gG" and dtype.isnative


def require_held(dtype: np.dtype[Any]) -> None:
    if not dtype.isnative:
        raise LackingType(f"dtype: arrays have the host's byte order, so none can hold {dtype.str!r}")
    if not is_held(dtype):
        raise LackingType(f"dtype: arrays hold numbers, dates and structs of them, and not {dtype}")


def require_held_by(other: object) -> None:
    if isinstance(other, np.ndarray) and other.dtype.names is None:
        require_held(other.dtype)
