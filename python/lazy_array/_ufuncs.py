"""The elementwise ops of the engine's table, as objects with the methods of NumPy's ufuncs."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

import numpy as np

import lazy_array as xp

from . import _core
from ._assembly import delivered
from ._typing import ArrayLike, Axes, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

# For an op that is a fold with an identity or a rule of its own, the reduction that does it.
_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "minimum": "min",
    "maximum": "max",
    "fmin": "nanmin",
    "fmax": "nanmax",
    "logical_and": "all",
    "logical_or": "any",
}
# The other associative ops, with their identities. Work is split between cores, so no further op can be folded.
_IDENTITIES = {"bitwise_and": -1, "bitwise_or": 0, "bitwise_xor": 0, "logical_xor": 0, "hypot": 0, "logaddexp": -np.inf}


def _signature(arity: int) -> inspect.Signature:
    names = ["x"] if arity == 1 else [f"x{position + 1}" for position in range(arity)]
    options = {"out": None, "where": True, "dtype": None}
    return inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        + [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=value) for name, value in options.items()]
    )


def paired(a: ArrayLike, b: ArrayLike) -> tuple[ndarray, ndarray]:
    """The operands of an outer operation, ready to broadcast."""
    return xp.asarray(a)[(..., *[None] * xp.ndim(b))], xp.asarray(b)


class ufunc(_core.op_function):
    """An elementwise function. It takes arrays and numbers, which broadcast, and `out`, `where` and `dtype`."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.__name__, self.nin = _core.op_table[row]
        self.nout = 1
        self.__signature__ = _signature(self.nin)
        self.__doc__ = (
            f"`{self.__name__}` of each element, with NumPy 2's broadcasting and types. It fuses with the work around"
            " it.\n\n`out` takes the result at once, where `where` is true. `dtype` is the type to compute in."
        )

    def __repr__(self) -> str:
        return f"<lazy_array ufunc {self.__name__!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _by_name, (self.__name__,)

    def _call_with_options(
        self, *operands: Any, out: Any = None, where: ArrayLike = True, dtype: DTypeLike = None
    ) -> ndarray:
        if len(operands) == self.nin + 1 and out is None:
            operands, out = operands[:-1], operands[-1]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__}: takes {self.nin} operands, not {len(operands)}")
        if isinstance(out, tuple):
            (out,) = out
        result = self(*operands)
        if dtype is not None and result.dtype != np.dtype(dtype):
            if not np.can_cast(result.dtype, np.dtype(dtype), "same_kind"):
                raise TypeError(f"{self.__name__}: a result of {result.dtype} cannot be computed in {np.dtype(dtype)}")
            if result.dtype != bool or self.__name__ in ("add", "multiply"):
                result = self(*(xp.asarray(each, dtype) for each in operands))
            result = xp.asarray(result, dtype)
        if where is not True and out is not None:
            kept = xp.can_cast(result, out.dtype, "same_kind")
            result = xp.where(where, xp.asarray(result, out.dtype if kept else None), out)
        return delivered(result, out, broadcasts=True)

    def _folded(self, array: ArrayLike, dtype: DTypeLike) -> ndarray:
        """The elements in the type that a fold computes in."""
        if self.__name__ not in _REDUCTIONS and self.__name__ not in _IDENTITIES:
            raise TypeError(f"{self.__name__} is not associative, so it cannot be folded in parallel")
        values = xp.asarray(array, dtype)
        return xp.asarray(values, self(values, values).dtype)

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
            row = _core.reduction_rows[_REDUCTIONS[self.__name__]]
            if initial is not None and self.__name__ in ("logical_and", "logical_or"):
                # `all` and `any` have no initial value.
                return self(self.reduce(array, axis, dtype, None, keepdims, None, where), initial, out=out)
            return delivered(_core.reduce(row, array, axis, keepdims, dtype, where, initial, 0), out)
        values = self._folded(array, dtype)
        identity = np.array(_IDENTITIES[self.__name__]).astype(values.dtype)[()]
        values = values if where is True else xp.where(where, values, identity)
        start = identity if initial is None else initial
        return delivered(xp.reduce(values, start, self, axis, keepdims=keepdims), out)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: ndarray | None = None
    ) -> ndarray:
        """The running folds along an axis. The op must be associative."""
        if self.__name__ in ("add", "multiply"):
            return (xp.cumsum if self.__name__ == "add" else xp.cumprod)(array, axis, dtype, out)
        return delivered(xp.inclusive_scan(self._folded(array, dtype), self, axis), out)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **options: object) -> ndarray:
        """The op on every pair; the result has the axes of `a` and then those of `b`."""
        return self(*paired(a, b), **options)

    def at(self, a: ndarray, indices: object, b: ArrayLike, /) -> None:
        """`a[indices] += b`, in which every repeat of an index counts. Only `add` and `subtract` have it."""
        if self.__name__ not in ("add", "subtract"):
            raise TypeError(f"{self.__name__}.at is not supported; add.at and subtract.at are")
        _core.add_at(a, indices, b if self.__name__ == "add" else -xp.asarray(b, a.dtype))


TABLE = {name: ufunc(row) for row, (name, _) in enumerate(_core.op_table)}


def _by_name(name: str) -> ufunc:
    return TABLE[name]
