"""Other libraries' arrays answer for themselves, as they do under NumPy.

A pandas Series skips missing values and keeps its labels, and a masked array keeps its mask. Converting one would
lose that, so a call that meets one is made by NumPy, which knows how to ask.
"""

from __future__ import annotations

import datetime
import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Iterator
from types import MethodType, ModuleType
from typing import Any

import numpy as np

from . import _core, _fallback, _functions
from ._errors import LackingType
from ._host_calls import call_on_copies
from ._runtime import device_scope
from ._typing import ndarray
from ._ufuncs import ufunc

_PROTOCOLS = ("__array_ufunc__", "__array_function__", "__array_wrap__")
_OUR_KEYWORDS = {"descending", "device", "less"}
# These are asked to convert, or write to their first argument, or take a function or a file.
_NEVER_DEFERRED = {
    "array", "asarray", "ascontiguousarray", "asfortranarray", "frombuffer", "from_dlpack", "copyto", "fill_diagonal",
    "put", "putmask", "place", "put_along_axis", "piecewise", "fromfunction", "load", "save", "savez",
    "savez_compressed",
}  # fmt: skip

# The engine's names for Python's operators.
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv,
    "floor_divide": operator.floordiv, "remainder": operator.mod, "pow": operator.pow, "bitwise_and": operator.and_,
    "bitwise_or": operator.or_, "bitwise_xor": operator.xor, "left_shift": operator.lshift,
    "right_shift": operator.rshift, "less": operator.lt, "less_equal": operator.le, "equal": operator.eq,
    "not_equal": operator.ne, "greater": operator.gt, "greater_equal": operator.ge,
}  # fmt: skip


class function(_core.deferring_function):
    """A function behind a quick look at the types of its arguments."""

    __name__: str

    def __init__(self, wrapped: Callable[..., Any], module: str, name: str) -> None:
        super().__init__(wrapped)
        functools.update_wrapper(self, wrapped)
        self.__module__, self.__qualname__ = module, name

    def __get__(self, instance: object, owner: object = None) -> Any:
        # NumPy's built-in functions stay functions in a class.
        is_unbound = instance is None or inspect.isbuiltin(getattr(np, self.__qualname__, None))
        return self if is_unbound else MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<function {self.__module__}.{self.__qualname__}>"


def _items(arguments: Iterable[object]) -> Iterator[object]:
    for each in arguments:
        yield from each if type(each) in (list, tuple) else (each,)  # type: ignore[misc]


def _answers_for_itself(argument: object, name: str) -> bool:
    if isinstance(argument, (ndarray, np.generic, np.memmap, str, list, tuple)) or type(argument) is np.ndarray:
        return False
    if isinstance(argument, np.poly1d):
        return name.startswith("poly")
    return any(hasattr(type(argument), each) for each in (*_PROTOCOLS, name))


def _numpys(ours: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
    """NumPy's function for a call of ours, or None, and the arguments that it takes by position."""
    name = getattr(ours, "__qualname__", ours.__name__)
    if not _OUR_KEYWORDS.isdisjoint(keywords):
        return None, arguments
    if name.startswith("ufunc."):
        return getattr(getattr(np, arguments[0].__name__, None), ours.__name__, None), arguments[1:]
    namespace = {"lazy_array.linalg": np.linalg, "lazy_array.fft": np.fft}.get(ours.__module__, np)
    return getattr(namespace, name, None), arguments


def _answer(ours: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """NumPy's result, or NotImplemented if the call is ours to make after all."""
    theirs, arguments = _numpys(ours, given, keywords)
    if (
        theirs is None
        or ours.__name__ in _NEVER_DEFERRED
        or any(isinstance(each, ndarray) for each in _items([keywords.get("out")]))
        or not any(_answers_for_itself(each, ours.__name__) for each in _items((*arguments, *keywords.values())))
    ):
        return NotImplemented
    return _core.call_in_numpy(ours.__name__, call_on_copies, theirs, arguments, keywords)


def _answer_for_lacking(ours: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """The same for a call that has met a type which no array of ours can hold, such as that of strings."""
    options = {key: each for key, each in keywords.items() if key not in ("device", "member")}
    theirs, arguments = _numpys(ours, given, options)
    if theirs is None:
        return NotImplemented
    with device_scope(keywords.get("device")):
        return _fallback.call(f"{ours.__name__} for this type", theirs, arguments, options)


def operator_answer(name: str, left: Any, right: Any) -> Any:
    """An operator between an array and an object that is no number, list or plain array."""
    array, other = (left, right) if isinstance(left, ndarray) else (right, left)
    compares = name in ("equal", "not_equal")
    if compares and (other is None or (isinstance(other, (str, bytes)) and array.dtype.kind in "biufc")):
        return _functions.full(array.shape, name == "not_equal")[()]
    # Any other library's array has its turn next. Only `==` and `!=` would end in an answer if nobody has one.
    is_converted = isinstance(other, (np.ndarray, datetime.date, datetime.timedelta))
    if is_converted or (compares and not hasattr(other, "__array_ufunc__")):
        return _core.call_in_numpy(name, call_on_copies, _OPERATORS[name], (left, right), {})
    return NotImplemented


def _defer_in(ours: ModuleType, theirs: ModuleType) -> None:
    """Wraps the functions of a namespace that NumPy's has too. An alias stays the same object as its function."""
    wrappers: dict[object, function] = {}
    for name, member in sorted(vars(ours).items(), key=lambda item: item[0] != getattr(item[1], "__name__", None)):
        # Asking NumPy for one of its modules would import that.
        if inspect.isfunction(member) and name in theirs.__all__ and member is not getattr(theirs, name):
            setattr(ours, name, wrappers.setdefault(member, function(member, ours.__name__, name)))


def install(package: ModuleType) -> None:
    """Ufuncs and the registry's functions look at their arguments themselves; Python's functions get a wrapper."""
    _core.set_deferral(_answer, _answer_for_lacking, LackingType)
    _defer_in(package, np)
    _defer_in(package.linalg, np.linalg)
    for name in "reduce", "accumulate", "reduceat", "outer":
        setattr(ufunc, name, function(getattr(ufunc, name), package.__name__, f"ufunc.{name}"))
