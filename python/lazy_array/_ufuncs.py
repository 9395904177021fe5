"""The elementwise ops of the engine's table, as objects with the methods of NumPy's ufuncs."""

from __future__ import annotations

import functools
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
_IDENTITIES = {
    "bitwise_and": -1, "bitwise_or": 0, "bitwise_xor": 0, "logical_xor": 0, "hypot": 0, "logaddexp": -np.inf,
    "logaddexp2": -np.inf, "gcd": 0, "lcm": 1,
}  # fmt: skip
_EXACT_FOLDS = ("minimum", "maximum", "fmin", "fmax", "bitwise_and", "bitwise_or", "bitwise_xor")

# For each op that NumPy lacks, one of its own with the same types.
_TYPED_LIKE = {"fma": "hypot", **dict.fromkeys(("rsqrt", "erf", "erfc"), "cbrt")}
_FACTS = ("identity", "nargs", "ntypes", "types", "signature", "resolve_dtypes")

_ROWS = {row.names[0]: row for row in ROWS}
_OP_NUMBERS = {name: number for number, (name, _) in enumerate(_core.op_table)}


@functools.cache
def _signature(arity: int) -> inspect.Signature:
    names = ["x"] if arity == 1 else [f"x{position + 1}" for position in range(arity)]
    options = {"out": None, "where": True, "dtype": None, "casting": "same_kind", "order": "K", "subok": True}
    return inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        + [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=value) for name, value in options.items()]
    )


def _converted_into(result: ndarray, out: ndarray | None) -> ndarray:
    """A fold's `out=`, which unlike a ufunc's may be of any type."""
    return result if out is None else delivered(asarray(result, out.dtype), out)


def _put(result: ndarray, out: Any, where: ArrayLike, casting: Any, order: str | None) -> ndarray:
    """A ufunc's result as its options ask for it."""
    if out is None or out is ...:
        result = result if where is True else _functions.broadcast_arrays(result, where)[0].copy()
        return result if out is None and (order == "K" or result.ndim == 0) else asarray(result, order=order)
    if result.dtype != out.dtype and (where is not True or casting != "same_kind"):
        result = result.astype(out.dtype, casting=casting)
    return delivered(result if where is True else _functions.where(where, result, out), out, broadcasts=True)


def _neutral(name: str, dtype: np.dtype[Any]) -> Any:
    """The value with which an associative op leaves any other of a type as it is."""
    if name in ("fmin", "fmax") and dtype.kind == "f":
        return dtype.type(np.nan)
    if name in ("minimum", "maximum", "fmin", "fmax") and dtype.kind in "biuf":
        ends = {"b": (False, True), "f": (-np.inf, np.inf)}.get(dtype.kind) or (
            np.iinfo(dtype).min,
            np.iinfo(dtype).max,
        )
        return dtype.type(ends["min" in name])
    return np.array({"add": -0.0, "multiply": 1, "logical_and": 1, **_IDENTITIES}.get(name, 0)).astype(dtype)[()]


def paired(a: ArrayLike, b: ArrayLike) -> tuple[ndarray, ndarray]:
    """The operands of an outer operation, ready to broadcast."""
    return asarray(a)[(..., *[None] * ndim(b))], asarray(b)


class ufunc(_core.op_function):
    """An elementwise function. It takes arrays and numbers, which broadcast, and `out`, `where` and `dtype`."""

    def __init__(self, name: str) -> None:
        row = _ROWS[name]
        self.__name__, self.nin = name, sum(not each.has_default for each in row.parameters)
        self.nout = 2 if row.gives == "arrays" else 1
        super().__init__(*([_OP_NUMBERS[name]] if row.is_op else [getattr(_functions, name), self.nin]))
        self.__signature__ = _signature(self.nin)
        self.__doc__ = (
            f"{row.documentation}\n\n"
            "`out` takes the result at once, where `where` is true. `dtype` is the result's type."
        )

    def __getattr__(self, name: str) -> Any:
        if name not in _FACTS or not hasattr(np, self.__name__):
            raise AttributeError(f"the ufunc has no attribute {name!r}")
        return getattr(getattr(np, self.__name__), name)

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
        order: str | None = "K",
        subok: bool = True,
    ) -> Any:
        if self.nin < len(operands) <= self.nin + self.nout and out is None:
            operands, out = operands[: self.nin], (*operands[self.nin :], None)[: self.nout]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__}: takes {self.nin} operands, not {len(operands)}")
        outs = out if isinstance(out, tuple) else (out,) * (self.nout if out is None or out is ... else 1)
        if len(outs) != self.nout:
            raise ValueError(f"{self.__name__}: `out` has one entry for each of {self.nout} results")
        if dtype is not None or casting != "same_kind":
            operands = self._in_loop_types(operands, dtype, casting)
        if self.__name__ == "pow" and where is not True and ndim(operands[1]) > 0:
            # An exponent that is left out may be negative.
            operands = operands[0], _functions.where(where, operands[1], False)
        results = self(*operands)
        if self.nout == 1:
            return _put(results, outs[0], where, casting, order)
        return tuple(_put(each, place, where, casting, order) for each, place in zip(results, outs, strict=True))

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
            signature = (*[None] * model.nin, wanted, *[None] * (model.nout - 1))
            # The two rules differ only in byte order, and NumPy 2.4 crashes on "equiv" beside a Python number.
            rule = "no" if casting == "equiv" else casting
            loop = [
                *model.resolve_dtypes((*types, *[None] * model.nout), signature=signature, casting=rule)[: model.nin]
            ]
            loop += loop[:1] * (self.nin - model.nin)
        has_array = any(isinstance(each, ndarray) for each in given)

        def adapts(each: Any, to: Any) -> bool:
            return has_array and not isinstance(each, ndarray) and (to is None or np.result_type(each, to) == to)

        return tuple(each if adapts(each, to) else asarray(each, to) for each, to in zip(given, loop, strict=True))

    def _is_associative(self) -> bool:
        return self.__name__ in _REDUCTIONS or self.__name__ in _IDENTITIES

    def _in_order(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """Work is split between cores, so NumPy does what has to go element by element."""
        if not hasattr(np, self.__name__):
            raise TypeError(f"{self.__name__} is not associative, so it has no {method}")
        theirs = getattr(getattr(np, self.__name__), method)
        return _fallback.call(f"{self.__name__}.{method}", theirs, arguments, keywords)

    def _folded(self, array: ArrayLike, dtype: DTypeLike, out: ndarray | None) -> ndarray:
        """The elements in the type that a fold computes in."""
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
        """Folds the elements along axes; on the host, unless the op is associative."""
        if not self._is_associative():
            given = {} if initial is None else {"initial": initial}
            return self._in_order("reduce", array, axis, dtype, out, keepdims, where=where, **given)  # type: ignore[no-any-return]
        if self.__name__ in _REDUCTIONS:
            is_logical = self.__name__ in ("logical_and", "logical_or")
            if is_logical and dtype is not None and np.dtype(dtype) != bool:
                raise TypeError(f"{self.__name__} gives bool, so it cannot be folded in {np.dtype(dtype)}")
            if is_logical and initial is not None:
                # `all` and `any` have no initial value.
                fold = self.reduce(array, axis, dtype, None, keepdims, None, where)
                return self(fold, initial, out=out)  # type: ignore[no-any-return]
            if self.__name__ in ("add", "multiply"):
                return _REDUCTIONS[self.__name__](array, axis, dtype, out, keepdims, initial, where)
            if is_logical:
                return _REDUCTIONS[self.__name__](array, axis, out, keepdims, where=where)
            return _REDUCTIONS[self.__name__](asarray(array, dtype), axis, out, keepdims, initial, where)
        values = self._folded(array, dtype, out)
        identity = _neutral(self.__name__, values.dtype)
        values = values if where is True else _functions.where(where, values, identity)
        axis = None if values.ndim == 0 and axis in (0, -1) else axis
        start = identity if initial is None else values.dtype.type(initial)
        return _converted_into(_functions.reduce(values, start, self, axis, keepdims=keepdims), out)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: ndarray | None = None
    ) -> ndarray:
        """The running folds along an axis; on the host, unless the op is associative."""
        if not self._is_associative():
            return self._in_order("accumulate", array, axis, dtype, out)  # type: ignore[no-any-return]
        if ndim(array) == 0:
            raise TypeError(f"{self.__name__}.accumulate: a 0-d array has no axis to run along")
        if self.__name__ in ("add", "multiply"):
            return (_functions.cumsum if self.__name__ == "add" else _functions.cumprod)(array, axis, dtype, out)
        is_plain = self.__name__ in _EXACT_FOLDS and dtype is None and out is None and axis in (0, -1)
        if is_plain and (folds := _core.accumulated(_OP_NUMBERS[self.__name__], array)) is not None:
            return folds
        return _converted_into(_functions.inclusive_scan(self._folded(array, dtype, out), self, axis), out)

    def reduceat(
        self, array: ArrayLike, indices: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: ndarray | None = None
    ) -> ndarray:
        """The folds from each index up to the next, or to the end; on the host, unless the op is associative."""
        if not self._is_associative() or asarray(array).dtype.kind in "Mm":
            return self._in_order("reduceat", array, indices, axis, dtype, out)  # type: ignore[no-any-return]
        if ndim(array) == 0:
            raise TypeError(f"{self.__name__}.reduceat: a 0-d array has no axis to run along")
        if self.__name__ in ("add", "multiply") and dtype is None and out is None:
            dtype = _functions.sum(asarray(array)).dtype
        values = self._folded(array, dtype, out)
        folds = _functions.reduceat(values, indices, _neutral(self.__name__, values.dtype), self, axis)
        return _converted_into(folds, out)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **options: object) -> ndarray:
        """The op on every pair; the result has the axes of `a` and then those of `b`."""
        return self(*paired(a, b), **options)  # type: ignore[no-any-return]

    def at(self, a: ndarray, indices: object, b: Any = None, /) -> None:
        """The op in place, at every repeat of an index; on the host, unless it is associative or `subtract`."""
        if b is None or not isinstance(a, ndarray) or not (self._is_associative() or self.__name__ == "subtract"):
            return self._in_order("at", a, indices, *[b] * (b is not None))  # type: ignore[no-any-return]
        if self.__name__ not in ("add", "subtract"):
            common = self(_functions.zeros((), a.dtype), asarray(b)).dtype
            if common.kind in "fc" and a.dtype.kind in "biu":
                # Rounding each step to integers is not associative.
                return self._in_order("at", a, indices, b)  # type: ignore[no-any-return]
            return _core.fold_at(a, indices, asarray(b, common), self)
        values = asarray(b, a.dtype) if a.dtype.kind == "V" else asarray(b)
        if self.__name__ == "subtract":
            # Negation must wrap as the difference does.
            wraps = a.dtype.kind == "V" or (a.dtype.kind in "iu" and values.dtype.kind in "biu")
            values = -asarray(values, a.dtype if wraps else result_type(a, values))
        return _core.add_at(a, indices, values)


#: The functions of the registry that are composed of ops, and are ufuncs in NumPy.
COMPOSED = (
    "bitwise_count", "deg2rad", "divmod", "fabs", "float_power", "frexp", "gcd", "heaviside", "lcm", "ldexp",
    "logaddexp2", "modf", "rad2deg", "rint", "spacing",
)  # fmt: skip
UFUNC_ROWS = [row for row in ROWS if row.is_op or row.names[0] in COMPOSED]
TABLE = {row.names[0]: ufunc(row.names[0]) for row in UFUNC_ROWS}


def _by_name(name: str) -> ufunc:
    return TABLE[name]
