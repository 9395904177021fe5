"""Element types. They are NumPy's own dtypes."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from . import _core, _functions
from ._traced_numbers import as_traced
from ._typing import ArrayLike, DTypeLike, ndarray

__all__ = ["can_cast", "finfo", "iinfo", "iscomplexobj", "isdtype", "isrealobj", "result_type", "vector_dtype"]


def dtype_of(x: object) -> Any:
    """The dtype of one of our arrays; anything else as it is."""
    return x.dtype if isinstance(x, ndarray) else as_traced(x)


def vector_dtype(component: DTypeLike, count: int) -> np.dtype[Any]:
    """The OpenCL vector of 2, 3, 4, 8 or 16 real components, which NumPy spells `(component, (count,))`."""
    return _core.dtype((component, (count,)))


def result_type(*arrays_and_dtypes: ndarray | DTypeLike | complex) -> np.dtype[Any]:
    """The type that arrays, types and Python numbers have in common."""
    return np.result_type(*map(dtype_of, arrays_and_dtypes))


def can_cast(from_: ndarray | DTypeLike, to: DTypeLike, /, casting: Any = "safe") -> bool:
    """Whether one type converts to another under a casting rule."""
    return np.can_cast(dtype_of(from_), np.dtype(to), casting)


@dataclasses.dataclass(frozen=True)
class FloatInfo:
    """The limits of a floating-point type, as Python numbers."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    tiny: float
    resolution: float
    dtype: np.dtype[Any]


def finfo(type: ndarray | DTypeLike, /) -> FloatInfo:
    """The limits of a floating-point type, or of a complex type's parts."""
    limits = np.finfo(dtype_of(type))
    numbers = {field.name: float(getattr(limits, field.name)) for field in dataclasses.fields(FloatInfo)[1:-1]}
    return FloatInfo(bits=limits.bits, dtype=limits.dtype, **numbers)


def iinfo(type: ndarray | DTypeLike, /) -> np.iinfo[Any]:
    """The limits of an integer type."""
    return np.iinfo(dtype_of(type))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether a type is of a kind such as "integral", is a given type, or is any in a tuple of these."""
    return np.isdtype(np.dtype(dtype), kind)


def iscomplexobj(x: ArrayLike, /) -> bool:
    """Whether the elements are complex numbers."""
    return (
        np.iscomplexobj(x)
        if hasattr(x, "dtype") and not isinstance(x, ndarray)
        else _functions.asarray(x).dtype.kind == "c"
    )


def isrealobj(x: ArrayLike, /) -> bool:
    """Whether the elements are not complex numbers."""
    return not iscomplexobj(x)
