"""Python functions as operators.

An operator is called once, with a 0-d array for each element, and what it does to them becomes part of a kernel. So it
cannot branch on them: use `where`, `for_loop` and `while_loop`. The numbers that it captures become kernel arguments.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core, _fallback, _functions
from ._creation import copy, full
from ._errors import LackingType
from ._typing import ArrayLike, Axes, DTypeLike, Operator, ndarray
from ._ufuncs import paired

__all__ = ["cl_function", "for_loop", "fromfunction", "generate", "transform", "vectorize", "while_loop"]


def transform(*arrays_and_op: Any) -> Any:
    """`transform(a, b, ..., op)`: the operator on the elements of arrays, which broadcast. It may give a tuple."""
    *arrays, op = arrays_and_op
    return _apply(op, arrays, traces_twice=False)


def _apply(op: Operator, arrays: Sequence[ArrayLike], *, traces_twice: bool) -> Any:
    gives_tuple = False

    def results(*elements: ndarray) -> tuple[Any, ...]:
        nonlocal gives_tuple
        result = op(*elements)
        gives_tuple = isinstance(result, tuple)
        return tuple(result) if gives_tuple else (result,)

    outputs = _core.transform(results, arrays, traces_twice)
    return outputs if gives_tuple else outputs[0]


def generate(shape: int | Sequence[int], op: Operator) -> Any:
    """The array whose element at (i, j, ...) is `op(i, j, ...)`; the indices are int64."""
    lines = map(_functions.arange, _functions.broadcast_shapes(shape))
    return transform(*_functions.meshgrid(*lines, indexing="ij", sparse=True), op)


def fromfunction(
    function: Callable[..., ndarray],
    shape: Sequence[int],
    *,
    dtype: DTypeLike = float,
    like: object = None,
    **kwargs: Any,
) -> ndarray:
    """The function of the coordinate grids of a shape."""
    lines = (_functions.arange(extent, dtype=dtype) for extent in _functions.broadcast_shapes(shape))
    return function(*_functions.meshgrid(*lines, indexing="ij"), **kwargs)


class _Untraceable(Exception):
    """A function has failed on the stand-ins for its elements."""


class vectorize:
    """An operator as a function of arrays, with the methods of a ufunc. It serves as a decorator.

    NumPy calls the function for each element. Here it is traced twice, and refused if the two traces differ. NumPy
    runs one that cannot be traced, as when it branches, and one with a `signature` or `excluded` arguments.
    """

    def __new__(cls, pyfunc: Operator | None = None, *arguments: Any, **options: Any) -> Any:
        return super().__new__(cls) if pyfunc is not None or not options else functools.partial(cls, **options)

    def __init__(
        self,
        pyfunc: Operator,
        otypes: Any = None,
        doc: str | None = None,
        excluded: Any = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        functools.update_wrapper(self, pyfunc, updated=())
        self._op, self.__doc__ = pyfunc, doc or pyfunc.__doc__
        self._on_host = np.vectorize(pyfunc, otypes, doc, excluded, cache, signature)

    def __call__(self, *operands: ArrayLike, **keywords: Any) -> Any:
        def traced(*elements: ndarray) -> Any:
            try:
                return self._op(*elements)
            except (TypeError, ValueError, AttributeError) as failure:
                raise _Untraceable from failure

        if not (keywords or self._on_host.excluded or self._on_host.signature):
            with contextlib.suppress(_Untraceable, LackingType):
                return self._typed(_apply(traced, operands, traces_twice=True))
        return _fallback.call("vectorize for this function", self._on_host, operands, keywords)

    def _typed(self, results: Any) -> Any:
        if (types := self._on_host.otypes) is None:
            return results
        typed = tuple(each.astype(to) for each, to in zip(results if len(types) > 1 else [results], types, strict=True))
        return typed if len(types) > 1 else typed[0]

    def reduce(self, array: ArrayLike, axis: Axes = 0, *, keepdims: bool = False) -> ndarray:
        """Folds along the axes, in order. The operator must be associative."""
        return _functions.reduce(array, None, self._op, axis, keepdims=keepdims)

    def accumulate(self, array: ArrayLike, axis: int = 0) -> ndarray:
        """The running folds along an axis. The operator must be associative."""
        return _functions.inclusive_scan(array, self._op, axis)

    def outer(self, a: ArrayLike, b: ArrayLike, /) -> Any:
        """The operator on every pair; the result has the axes of `a` and then those of `b`."""
        return self(*paired(a, b))


def _loop(initial: ArrayLike | tuple[ArrayLike, ...], condition: Operator, body: Operator) -> Any:
    if isinstance(initial, tuple):
        return _core.loop(initial, condition, body)
    return _core.loop((initial,), condition, lambda *state: (body(*state),))[0]


def for_loop(count: ArrayLike, initial: ArrayLike | tuple[ArrayLike, ...], body: Operator) -> Any:
    """`state = body(i, *state)` for each `i` below `count`, as a loop in the kernel, for each element.

    The state is one value or a tuple, and keeps the types that it starts with. Gives the final state.
    """
    return _loop(initial, lambda i, *state: i < count, body)


def while_loop(initial: ArrayLike | tuple[ArrayLike, ...], condition: Operator, body: Operator) -> Any:
    """`state = body(*state)` while `condition(*state)` holds, as for `for_loop`. Nothing stops an endless loop."""
    return _loop(initial, lambda i, *state: condition(*state), lambda i, *state: body(*state))


def cl_function(
    source: str, name: str, result: DTypeLike, parameters: Sequence[DTypeLike], *, state: Sequence[ArrayLike] = ()
) -> Callable[..., ndarray]:
    """A function in OpenCL C, without side effects, as an elementwise function and operator.

    `state` follows the elements in its arguments: numbers by value, and arrays as `global` pointers.
    """
    further = [(full((), each), False) if np.isscalar(each) else (copy(each), True) for each in state]

    def call(*arguments: ArrayLike) -> ndarray:
        if len(arguments) != len(parameters):
            raise TypeError(f"{name}: takes {len(parameters)} arguments, not {len(arguments)}")
        return _core.call_foreign(source.encode(), name, result, parameters, further, arguments)

    return call
