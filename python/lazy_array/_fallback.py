"""What NumPy has and we lack answers through NumPy, as far as `LAZY_ARRAY_FALLBACK` allows."""

from __future__ import annotations

import functools
import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from . import _core
from ._host_calls import call_on_copies

_ABOUT_NUMPY = ("core", "f2py", "get_include", "show_config", "show_runtime", "test")
_PACKAGE = os.path.dirname(__file__) + os.sep
_SETTINGS = ("allow", "warn", "error")


def _level_of_user() -> int:
    """The `stacklevel`, for our caller, of the nearest code outside the package."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((level for level, file in enumerate(files, 1) if not file.startswith(_PACKAGE)), 1)


def admit(name: str) -> None:
    """Returns if the call may go to NumPy."""
    setting = os.environ.get("LAZY_ARRAY_FALLBACK") or "allow"
    if setting not in _SETTINGS:
        raise ValueError(f"LAZY_ARRAY_FALLBACK can be allow, warn or error, not {setting!r}")
    if setting == "error":
        raise TypeError(f"lazy_array has no {name}, and LAZY_ARRAY_FALLBACK=error keeps it from NumPy")
    if setting == "warn":
        message = f"lazy_array has no {name}, so NumPy runs it on the host"
        warnings.warn(message, RuntimeWarning, stacklevel=_level_of_user())


def call(name: str, function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    admit(name)
    return _core.call_in_numpy(name, call_on_copies, function, arguments, keywords)


class OnHost:
    """One of NumPy's functions, ufuncs or objects to index, for our arrays."""

    def __init__(self, theirs: Any, name: str) -> None:
        self._theirs, self.__name__, self.__doc__ = theirs, name, theirs.__doc__

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return call(self.__name__, self._theirs, arguments, keywords)

    def __getitem__(self, key: Any) -> Any:
        return call(self.__name__, lambda index: self._theirs[index], [key], {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        member = getattr(self._theirs, name)
        return OnHost(member, f"{self.__name__}.{name}") if callable(member) else member

    def __repr__(self) -> str:
        return f"<NumPy's {self.__name__}, on the host>"


def lookup_in(theirs: ModuleType) -> Callable[[str], Any]:
    """The `__getattr__` for our module of that name. Types, constants and modules are NumPy's own."""
    ours = theirs.__name__.replace("numpy", "lazy_array")

    @functools.cache
    def lookup(name: str) -> Any:
        if name.startswith("_") or name not in theirs.__all__ or name in _ABOUT_NUMPY:
            reason = ": it is about NumPy itself" * (name in _ABOUT_NUMPY)
            raise AttributeError(f"module {ours!r} has no attribute {name!r}{reason}")
        if name == "testing":
            # It takes long to import.
            return importlib.import_module(f"{ours}.{name}")
        member = getattr(theirs, name)
        computes = (callable(member) and not isinstance(member, type)) or member is np.r_ or member is np.c_
        return OnHost(member, name) if computes else member

    return lookup
