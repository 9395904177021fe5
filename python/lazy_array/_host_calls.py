"""Calling NumPy on copies of our arrays, so that its writes arrive and its results come back as ours."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core, _creation
from ._errors import is_held
from ._exchange import HostArray
from ._typing import ndarray


def is_sequence(value: object) -> bool:
    """Whether this is a plain list or tuple, or a named tuple."""
    return type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make"))


def _map_nested(function: Callable[[Any], Any], value: Any) -> Any:
    """The same lists and tuples, around other things."""
    if is_sequence(value):
        return getattr(value, "_make", type(value))(_map_nested(function, each) for each in value)
    return function(value)


def _on_device(result: Any) -> Any:
    """A plain array of a type that we have becomes ours."""
    return _creation.array(result) if type(result) is np.ndarray and is_held(result.dtype) else result


def _bits(host: HostArray) -> HostArray:
    return host.view(f"{'u' if host.itemsize in (1, 2, 4, 8) else 'V'}{host.itemsize}")


class _Copies:
    """One copy for each of our arrays among the arguments of a call."""

    def __init__(self) -> None:
        self._made: dict[int, tuple[ndarray, HostArray, HostArray]] = {}
        self._others: set[int] = set()

    def of(self, argument: Any) -> Any:
        if not isinstance(argument, ndarray):
            if isinstance(argument, np.ndarray):
                self._others.add(id(argument))
            return argument
        if _core.is_scalar(argument):
            return np.asarray(argument)[()]
        if id(argument) not in self._made:
            before = np.asarray(argument)
            copy = before.copy("K")
            copy.flags.writeable = argument.flags.writeable
            self._made[id(argument)] = argument, before, copy
        return self._made[id(argument)][2]

    def write_back(self) -> None:
        """Only the elements that have changed, since arguments may overlap."""
        for ours, before, copy in self._made.values():
            if copy.flags.writeable and (changed := _bits(before) != _bits(copy)).any():
                ours[changed] = copy[changed]

    def result_for(self, result: Any) -> Any:
        if not isinstance(result, np.ndarray) or id(result) in self._others:
            return result
        for ours, _, copy in self._made.values():
            if result is copy:
                return ours
        converted = _on_device(result)
        # A write to a view of a copy would be lost.
        if any(np.may_share_memory(result, copy) for _, _, copy in self._made.values()):
            converted.setflags(write=False)
        return converted


def call_on_copies(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """If the function raises, our arrays stay as they were."""
    copies = _Copies()
    given = _map_nested(copies.of, tuple(arguments))
    result = function(*given, **{key: _map_nested(copies.of, each) for key, each in keywords.items()})
    copies.write_back()
    return _map_nested(copies.result_for, result)
