"""The elementwise ops of the engine's table, as objects with the methods of NumPy's ufuncs."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, _fallback, _functions
from ._creation import asarray
from ._dtypes import result_type
from ._registry import ROWS
from ._typing import ArrayLike, Axes, DTypeLike, ndarray
from ._views import ndim
from ._writes import delivered

# For an op that is a fold with an identity or a rule of its own, the reduction that does it.
_REDUCTIONS: dict[str, Callable[..., ndarray]] = {
    "add": _functions.sum,
    "multiply": _functions.prod,
    "minimum": _functions.min,
    "maximum": _functions.max,
    "fmin": _functions.nanmin,
    "fmax": _functions.nanmax,
    "logical_and": _functions.all,
    "logical_or": _functions.any,
}
# The other associative ops, with their identities. Work is split between cores, so no further op can be folded.
_IDENTITIES = {"bitwise_and": -1, "bitwise_or": 0, "bitwise_xor": 0, "logical_xor": 0, "hypot": 0, "logaddexp": -np.inf}
_EXACT_FOLDS = ("minimum", "maximum", "fmin", "fmax", "bitwise_and", "bitwise_or", "bitwise_xor")

# For each op that NumPy lacks, one of its own with the same types.
_TYPED_LIKE = {"rsqrt": "cbrt", "erf": "cbrt", "erfc": "cbrt", "fma": "hypot"}

_DOCUMENTATION = {row.names[0]: row.documentation for row in ROWS}


def _signature(arity: int) -> inspect.Signature:
    names = ["x"] if arity == 1 else [f"x{position + 1}" for position in range(arity)]
    options = {"out": None, "where": True, "dtype": None, "casting": "same_kind"}
    return inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        + [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=value) for name, value in options.items()]
    )


def _converted_into(result: ndarray, out: ndarray | None) -> ndarray:
    """A fold's `out=`, which unlike a ufunc's may be of any type."""
    return result if out is None else delivered(asarray(result, out.dtype), out)


def paired(a: ArrayLike, b: ArrayLike) -> tuple[ndarray, ndarray]:
    """The operands of an outer operation, ready to broadcast."""
    return asarray(a)[(..., *[None] * ndim(b))], asarray(b)


class ufunc(_core.op_function):
    """An elementwise function. It takes arrays and numbers, which broadcast, and `out`, `where` and `dtype`."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.__name__, self.nin = _core.op_table[row]
        self.nout, self._row = 1, row
        self.__signature__ = _signature(self.nin)
        self.__doc__ = (
            f"{_DOCUMENTATION[self.__name__]}\n\n"
            "`out` takes the result at once, where `where` is true. `dtype` is the result's type."
        )

    def __repr__(self) -> str:
        return f"<lazy_array ufunc {self.__name__!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _by_name, (self.__name__,)

    def _call_with_options(
        self,
        *operands: Any,
        out: Any = None,
        where: ArrayLike = True,
        dtype: DTypeLike = None,
        casting: Any = "same_kind",
    ) -> ndarray:
        if len(operands) == self.nin + 1 and out is None:
            operands, out = operands[:-1], operands[-1]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__}: takes {self.nin} operands, not {len(operands)}")
        if isinstance(out, tuple):
            (out,) = out
        if dtype is not None or casting != "same_kind":
            operands = self._in_loop_types(operands, dtype, casting)
        if self.__name__ == "pow" and where is not True and ndim(operands[1]) > 0:
            # An exponent that is left out may be negative.
            operands = operands[0], _functions.where(where, operands[1], False)
        result = self(*operands)
        if out is None:
            return result if where is True else _functions.broadcast_arrays(result, where)[0].copy()
        if result.dtype != out.dtype and (where is not True or casting != "same_kind"):
            result = result.astype(out.dtype, casting=casting)
        return delivered(result if where is True else _functions.where(where, result, out), out, broadcasts=True)

    def _in_loop_types(self, operands: tuple[Any, ...], dtype: DTypeLike, casting: Any) -> tuple[Any, ...]:
        """The operands in the types of the loop that NumPy chooses. A Python number beside an array adapts to it."""
        given: list[Any] = [each if type(each) in (int, float, complex) else asarray(each) for each in operands]
        types = [each.dtype if isinstance(each, ndarray) else type(each) for each in given]
        wanted = None if dtype is None else np.dtype(dtype)
        if any(np.dtype(each).kind == "V" for each in types):
            loop = [wanted] * self.nin
        else:
            model = getattr(np, _TYPED_LIKE.get(self.__name__, self.__name__))
            if self.nin > model.nin:
                types = [types[0], result_type(*given)]
            signature = (*[None] * model.nin, wanted)
            # The two rules differ only in byte order, and NumPy 2.4 crashes on "equiv" beside a Python number.
            rule = "no" if casting == "equiv" else casting
            loop = [*model.resolve_dtypes((*types, None), signature=signature, casting=rule)[:-1]]
            loop += loop[:1] * (self.nin - model.nin)
        has_array = any(isinstance(each, ndarray) for each in given)

        def adapts(each: Any, to: Any) -> bool:
            return has_array and not isinstance(each, ndarray) and (to is None or np.result_type(each, to) == to)

        return tuple(each if adapts(each, to) else asarray(each, to) for each, to in zip(given, loop, strict=True))

    def _folded(self, array: ArrayLike, dtype: DTypeLike, out: ndarray | None) -> ndarray:
        """The elements in the type that a fold computes in."""
        if self.__name__ not in _REDUCTIONS and self.__name__ not in _IDENTITIES:
            raise TypeError(f"{self.__name__} is not associative, so it cannot be folded in parallel")
        values = asarray(array)
        values = asarray(values, dtype if dtype is not None or out is None else result_type(values, out))
        result = self(values, values).dtype
        if dtype is not None and result != values.dtype:
            raise TypeError(f"{self.__name__} gives {result}, so it cannot be folded in {values.dtype}")
        return asarray(values, result)

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: complex | None = None,
        where: ArrayLike = True,
    ) -> ndarray:
        """Folds the elements along axes. The op must be associative."""
        if self.__name__ in _REDUCTIONS:
            is_logical = self.__name__ in ("logical_and", "logical_or")
            if is_logical and dtype is not None and np.dtype(dtype) != bool:
                raise TypeError(f"{self.__name__} gives bool, so it cannot be folded in {np.dtype(dtype)}")
            if is_logical and initial is not None:
                # `all` and `any` have no initial value.
                return self(self.reduce(array, axis, dtype, None, keepdims, None, where), initial, out=out)
            if self.__name__ in ("add", "multiply"):
                return _REDUCTIONS[self.__name__](array, axis, dtype, out, keepdims, initial, where)
            if is_logical:
                return _REDUCTIONS[self.__name__](array, axis, out, keepdims, where=where)
            return _REDUCTIONS[self.__name__](asarray(array, dtype), axis, out, keepdims, initial, where)
        values = self._folded(array, dtype, out)
        identity = np.array(_IDENTITIES[self.__name__]).astype(values.dtype)[()]
        values = values if where is True else _functions.where(where, values, identity)
        axis = None if values.ndim == 0 and axis in (0, -1) else axis
        start = identity if initial is None else values.dtype.type(initial)
        return _converted_into(_functions.reduce(values, start, self, axis, keepdims=keepdims), out)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: ndarray | None = None
    ) -> ndarray:
        """The running folds along an axis. The op must be associative."""
        if ndim(array) == 0:
            raise TypeError(f"{self.__name__}.accumulate: a 0-d array has no axis to run along")
        if self.__name__ in ("add", "multiply"):
            return (_functions.cumsum if self.__name__ == "add" else _functions.cumprod)(array, axis, dtype, out)
        is_plain = self.__name__ in _EXACT_FOLDS and dtype is None and out is None and axis in (0, -1)
        if is_plain and (folds := _core.accumulated(self._row, array)) is not None:
            return folds
        return _converted_into(_functions.inclusive_scan(self._folded(array, dtype, out), self, axis), out)

    def reduceat(self, *arguments: Any, **keywords: Any) -> Any:
        """NumPy's folds of slices, on the host. `segmented_reduce` runs on the device."""
        theirs = getattr(np, self.__name__).reduceat
        return _fallback.call(f"{self.__name__}.reduceat", theirs, arguments, keywords)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **options: object) -> ndarray:
        """The op on every pair; the result has the axes of `a` and then those of `b`."""
        return self(*paired(a, b), **options)

    def at(self, a: ndarray, indices: object, b: ArrayLike, /) -> None:
        """`a[indices] += b`, in which every repeat of an index counts. Only `add` and `subtract` have it."""
        if self.__name__ not in ("add", "subtract"):
            raise TypeError(f"{self.__name__}.at is not supported; add.at and subtract.at are")
        values = asarray(b, a.dtype) if a.dtype.kind == "V" else asarray(b)
        if self.__name__ == "subtract":
            # Negation must wrap as the difference does.
            wraps = a.dtype.kind == "V" or (a.dtype.kind in "iu" and values.dtype.kind in "biu")
            values = -asarray(values, a.dtype if wraps else result_type(a, values))
        _core.add_at(a, indices, values)


TABLE = {name: ufunc(row) for row, (name, _) in enumerate(_core.op_table)}


def _by_name(name: str) -> ufunc:
    return TABLE[name]
