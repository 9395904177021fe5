"""What a compiled function gets in place of a number.

Arithmetic on one gives another, whose formula runs again at each call. Any other use takes the plain number, and so has
the function traced again for another value.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._typing import ndarray

_NUMPY_KINDS = frozenset(np.dtype(code).type for code in "bhilBHILefdFD")


def is_parameter(value: object) -> bool:
    """Whether the engine can take the value anew at each call."""
    kind = type(value)
    return kind in (float, complex) or kind in _NUMPY_KINDS or (kind is int and -(2**63) <= value < 2**63)  # type: ignore[operator]


def plain(value: Any) -> Any:
    """The value itself, or the number that it stands for."""
    return value._pinned() if type(value) is TracedNumber else value


def as_traced(value: Any) -> Any:
    """As `plain`, for a use that depends on the number's class alone."""
    return value._as_traced() if type(value) is TracedNumber else value


def _derived(function: Callable[[Any, Any], Any], first: Any, second: Any) -> Any:
    now = as_traced(first), as_traced(second)
    result = function(*now) if all(map(is_parameter, now)) else None
    is_truth = type(result) in (bool, np.bool_)
    if not is_truth and not is_parameter(result):
        return function(plain(first), plain(second))
    left, right = map(type, now)
    formula = function if {left, right} <= {int, float, complex} else lambda x, y: function(left(x), right(y))
    number = _core.derived_number(formula, first, second, type(result))
    return plain(number) if is_truth else number


def _binary(function: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: TracedNumber, other: object) -> Any:
        if isinstance(other, ndarray):
            return NotImplemented
        return _derived(function, other, self) if is_reflected else _derived(function, self, other)

    return method


def _unary(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda self: _derived(lambda x, _: function(x), self, 0)


def _on_plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *rest: function(plain(self), *map(plain, rest))


class TracedNumber(_core.traced_number):
    """It is no subclass of the number's class, whose value C code could read unseen."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._kind

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(self._kind, name):
            raise AttributeError(f"{self._kind.__name__!r} object has no attribute {name!r}")
        return getattr(as_traced(self) if name in ("dtype", "ndim", "shape", "size") else plain(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(plain(self), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(isinstance(each, ndarray) for each in inputs):
            return NotImplemented
        # NumPy's own numbers arrive as 0-d arrays.
        numbers = [each[()] if type(each) is np.ndarray and each.ndim == 0 else each for each in inputs]
        if method != "__call__" or keywords or len(inputs) > 2 or ufunc.nout != 1:
            return getattr(ufunc, method)(*map(plain, inputs), **{name: plain(each) for name, each in keywords.items()})
        return _derived(ufunc, *numbers) if len(inputs) == 2 else _unary(ufunc)(self)


for _name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]:
    setattr(TracedNumber, f"__{_name}__", _binary(getattr(operator, f"__{_name}__")))
    setattr(TracedNumber, f"__r{_name}__", _binary(getattr(operator, f"__{_name}__"), is_reflected=True))
for _name in ["lt", "le", "eq", "ne", "gt", "ge"]:
    setattr(TracedNumber, f"__{_name}__", _binary(getattr(operator, _name)))
for _name, _function in {"divmod": _binary(divmod), "rdivmod": _binary(divmod, is_reflected=True)}.items():
    setattr(TracedNumber, f"__{_name}__", _function)
_unaries: list[Any] = [operator.neg, operator.pos, operator.abs, operator.invert]
for _each in _unaries:
    setattr(TracedNumber, f"__{_each.__name__}__", _unary(_each))
_readers: list[Any] = [int, float, complex, operator.index, round, math.trunc, math.floor, math.ceil]
for _each in [*_readers, hash, repr, str, format]:
    setattr(TracedNumber, f"__{_each.__name__}__", _on_plain(_each))
TracedNumber.__bool__ = lambda self: bool(self != 0)  # type: ignore[attr-defined]

_core.set_number_class(TracedNumber)
