"""What the array API standard lets a program ask about this namespace."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._core import Device
from ._dtypes import isdtype
from ._typing import DeviceLike

_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"


def _has_doubles(device: DeviceLike) -> bool:
    return (_core.current_device() if device is None else _core.find_device(device)).supports_float64


class NamespaceInfo:
    """The capabilities, devices and types of `lazy_array`."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional parts of the standard that are there."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """Where this thread's new arrays go."""
        return _core.current_device()

    def devices(self) -> tuple[Device, ...]:
        """Every OpenCL device."""
        return _core.devices()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, np.dtype[Any]]:
        """NumPy's default types; on a device without float64, the widest that it computes in."""
        real, complex_ = ("float64", "complex128") if _has_doubles(device) else ("float32", "complex64")
        kinds = {"real floating": real, "complex floating": complex_, "integral": "int64", "indexing": "int64"}
        return {kind: np.dtype(name) for kind, name in kinds.items()}

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """The standard's types that a device computes in, by name; all, or those of a kind."""
        missing = () if _has_doubles(device) else ("float64", "complex128")
        types = {name: np.dtype(name) for name in _NAMES.split() if name not in missing}
        return {name: dtype for name, dtype in types.items() if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> NamespaceInfo:
    """An object that tells the capabilities, devices and types."""
    return NamespaceInfo()
