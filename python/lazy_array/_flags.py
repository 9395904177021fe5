"""An array's `flags`."""

from __future__ import annotations

from . import _core
from ._typing import ndarray

_SHOWN = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE")
_KEYS = {name: name.lower() for name in (*_SHOWN, "CONTIGUOUS", "FORTRAN", "FNC", "FORC")}
_KEYS |= {name[0]: name.lower() for name in _SHOWN}


class Flags:
    """NumPy's facts about an array's memory, as attributes and under NumPy's keys. Only `writeable` can be set."""

    __slots__ = ("_array",)

    def __init__(self, array: ndarray) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        """Whether the elements lie in row-major order without gaps."""
        return _core.is_contiguous(self._array, False)

    @property
    def f_contiguous(self) -> bool:
        """Whether they lie in column-major order without gaps."""
        return _core.is_contiguous(self._array, True)

    contiguous = c_contiguous
    fortran = f_contiguous

    @property
    def fnc(self) -> bool:
        """Column-major, and not row-major."""
        return self.f_contiguous and not self.c_contiguous

    @property
    def forc(self) -> bool:
        """Column-major or row-major."""
        return self.f_contiguous or self.c_contiguous

    @property
    def owndata(self) -> bool:
        """Whether the array is no view."""
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        """Whether the array takes writes."""
        return _core.is_writable(self._array)

    @writeable.setter
    def writeable(self, value: bool) -> None:
        _core.set_writable(self._array, bool(value))

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _KEYS[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if _KEYS[key] != "writeable":
            raise KeyError(f"flags: {key} cannot be set")
        self.writeable = value

    def __repr__(self) -> str:
        return "".join(f"  {name} : {self[name]}\n" for name in _SHOWN)
