"""Functions that are traced once, and from then on only run their kernels."""

from __future__ import annotations

import contextlib
import enum
import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterator, MutableMapping
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from . import _core, _creation
from ._host_calls import is_sequence
from ._traced_numbers import TracedNumber, is_parameter
from ._typing import ndarray

__all__ = ["compile"]

_P = ParamSpec("_P")
_R = TypeVar("_R")

# A structure is the position of a leaf, a `_Fixed` value, or the class of a container with its parts.
_Structure = Any
_MOST_STRUCTURES = 256
_CONSTANTS = (type(None), str, bytes, int, float, complex, np.generic, np.dtype, enum.Enum)


class _Fixed:
    """A value that a trace depends on as it is: by equality if it has a hash, and else by identity."""

    def __init__(self, value: object) -> None:
        self.value = value
        try:
            hash(value)
            self._key: Hashable = (type(value), value)
        except TypeError:
            self._key = id(value)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Fixed) and self._key == other._key


def _is_container(value: object) -> bool:
    return type(value) is dict or is_sequence(value)


def _structure_of(value: Any, leaves: list[Any], is_leaf: Callable[[object], bool]) -> _Structure:
    kind = type(value)
    if is_leaf(value):
        # An array that is returned twice stays one.
        for position, each in enumerate(leaves if is_leaf is _is_result else ()):
            if each is value:
                return position
        leaves.append(value)
        return len(leaves) - 1
    if not _is_container(value):
        return _Fixed(value)
    if kind is dict:
        return kind, tuple((_Fixed(key), _structure_of(each, leaves, is_leaf)) for key, each in value.items())
    return kind, tuple(_structure_of(each, leaves, is_leaf) for each in value)


def _built(structure: _Structure, leaves: list[Any]) -> Any:
    if isinstance(structure, int):
        return leaves[structure]
    if isinstance(structure, _Fixed):
        return structure.value
    kind, parts = structure
    if kind is dict:
        return {key.value: _built(each, leaves) for key, each in parts}
    items = [_built(each, leaves) for each in parts]
    return kind(items) if kind in (tuple, list) else kind._make(items)


def _is_argument(value: object) -> bool:
    return isinstance(value, (ndarray, np.ndarray)) or is_parameter(value)


def _is_traced(value: object) -> bool:
    return isinstance(value, (ndarray, TracedNumber))


def _is_result(value: object) -> bool:
    """Any other object could hide a stand-in, and would be shared by all calls."""
    if not (_is_traced(value) or _is_container(value) or isinstance(value, _CONSTANTS)):
        raise TypeError(
            "compile: a compiled function returns arrays, numbers and text, or tuples, lists and dicts of them, "
            f"not {type(value).__name__}"
        )
    return _is_traced(value)


def _on_device(leaf: Any) -> Any:
    """A write to the copy of a NumPy array would be lost, so it is refused."""
    if not isinstance(leaf, np.ndarray):
        return leaf
    copy = _creation.array(leaf)
    copy.flags.writeable = False
    return copy


@contextlib.contextmanager
def _names_kept(function: object, arguments: tuple[object, ...]) -> Iterator[None]:
    """Refuses, and takes back, an assignment to a global name, a closure or an attribute that holds an array."""
    owners = [*arguments, getattr(function, "__self__", None)]
    spaces = [getattr(function, "__globals__", {}), *(getattr(each, "__dict__", {}) for each in owners)]
    places: list[tuple[Callable[[], object], Callable[[object], None]]] = [
        (functools.partial(space.get, name), functools.partial(space.__setitem__, name))
        for space in spaces
        if isinstance(space, MutableMapping)
        for name, value in list(space.items())
        if isinstance(value, ndarray)
    ]
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):
            if isinstance(cell.cell_contents, ndarray):
                access = (getattr, setattr)
                places.append(tuple(functools.partial(each, cell, "cell_contents") for each in access))  # type: ignore[arg-type]
    before = [get() for get, _ in places]
    try:
        yield
    finally:
        changed = [(put, old) for (get, put), old in zip(places, before, strict=True) if get() is not old]
        for put, old in changed:
            put(old)
    if changed:
        raise ValueError(
            "compile: a compiled function cannot assign an array to a name that outlives the call; pass the array as "
            "an argument and write to it, as in u[...] = value, or return the new one"
        )


class compile(_core.compiled_function, Generic[_P, _R]):  # noqa: N801
    """Traces a function at its first call, and from then on runs its kernels with no cost for each operation.

    It may write to its array arguments, and return arrays. Numbers among its arguments are parameters. Arrays and
    numbers that it captures, from a closure, a module or an object, are fixed when it is traced.
    """

    __wrapped__: Callable[_P, _R]

    def __init__(self, function: Callable[_P, _R], /) -> None:
        if not callable(function):
            raise TypeError(f"compile: expected a function, not {type(function).__name__}")
        super().__init__()
        functools.update_wrapper(self, function, updated=())
        self._structures: dict[Hashable, tuple[_Structure, int]] = {}
        self._numbers = itertools.count(1)

    def repeat(self, rounds: int, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        """As `rounds` calls with the same arguments. What they return is dropped."""
        rounds = _count("repeat", rounds)
        if not _core.is_compiling():
            _core.run_rounds(self, args, kwargs, rounds, False)
            return
        for _ in range(rounds):
            self.__wrapped__(*args, **kwargs)

    def repeat_until(self, limit: int, /, *args: _P.args, **kwargs: _P.kwargs) -> int:
        """Calls the function until the one element that it returns is true, at most `limit` times.

        Gives the number of calls. It waits for each.
        """
        limit = _count("repeat_until", limit)
        if not _core.is_compiling():
            return _core.run_rounds(self, args, kwargs, limit, True)
        return next((count for count in range(1, limit + 1) if self.__wrapped__(*args, **kwargs)), limit)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def _take_apart(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], outline: Hashable
    ) -> tuple[tuple[_Structure, int], list[Any]]:
        """The structure with its number, and the leaves. The binding finds the first again by its `outline`, if any."""
        leaves: list[Any] = []
        structure = _structure_of((args, kwargs), leaves, _is_argument)
        if len(self._structures) > _MOST_STRUCTURES:
            self._structures.clear()
        known = self._structures.setdefault(structure, (structure, next(self._numbers)))
        if outline is not None:
            self._structures[outline] = known
        return known, [*map(_on_device, leaves)]

    def _trace(self, structure: _Structure, leaves: list[Any]) -> tuple[_Structure, list[Any]]:
        given: Any = (tuple(leaves), {}) if structure is None else _built(structure, leaves)
        args, kwargs = given
        found: list[Any] = []
        before = _structure_of(given, found, _is_traced)
        with _names_kept(self.__wrapped__, (*args, *kwargs.values())):
            result = self.__wrapped__(*args, **kwargs)
        kept: list[Any] = []
        if _structure_of(given, kept, _is_traced) != before or any(map(operator.is_not, kept, found)):
            raise ValueError(
                "compile: a compiled function cannot change a list or a dict that it is given; write to the array in "
                "it, as in state[key][...] = value"
            )
        returned: list[Any] = []
        structure = _structure_of(result, returned, _is_result)
        return None if result is None or isinstance(structure, int) else structure, returned

    _put_together = staticmethod(_built)


class _Method:
    """A compiled function as an attribute of an instance."""

    def __init__(self, function: compile[..., Any], instance: object) -> None:
        self._function, self._instance = function, instance

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._function(self._instance, *args, **kwargs)

    def repeat(self, rounds: int, /, *args: object, **kwargs: object) -> None:
        self._function.repeat(rounds, self._instance, *args, **kwargs)

    def repeat_until(self, limit: int, /, *args: object, **kwargs: object) -> int:
        return self._function.repeat_until(limit, self._instance, *args, **kwargs)


def _count(name: str, rounds: int) -> int:
    rounds = operator.index(rounds)
    if rounds < 0:
        raise ValueError(f"{name}: {rounds} is no number of rounds")
    return rounds
