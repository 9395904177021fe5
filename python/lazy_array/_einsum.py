"""What NumPy's `einsum` takes beyond the registry's: lists for subscripts, `out`, `casting` and its ways to a path."""

from __future__ import annotations

import operator
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _functions, _memory_order
from ._creation import asarray, resolved_order
from ._dtypes import result_type
from ._typing import DTypeLike, ndarray
from ._views import einsum_view
from ._writes import delivered

__all__ = ["einsum"]

# The letters that the numbers in lists of subscripts stand for.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def einsum(
    subscripts: Any,
    /,
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike = None,
    order: str = "K",
    casting: Any = "safe",
    optimize: Any = False,
) -> ndarray:
    """Einstein's summation. Of one operand that it does not sum, it is a view.

    Much work is contracted in pairs, and large pairs as matrix products. With `optimize`, as NumPy's, any work is.
    """
    if out is None and dtype is None and (view := einsum_view((subscripts, *operands))) is not None:
        return view
    if not isinstance(subscripts, str):
        subscripts, operands = _from_lists([subscripts, *operands])
    if not operands:
        raise ValueError("einsum: takes one operand or more")
    arrays = [asarray(each) for each in operands]
    common = result_type(*arrays, *([] if out is None else [out])) if dtype is None else np.dtype(dtype)
    if optimize not in (None, False, True, "greedy"):
        outlines = (np.broadcast_to(0, each.shape) for each in arrays)
        optimize, _ = np.einsum_path(subscripts, *outlines, optimize=optimize)
    converted = (each.astype(common, casting=casting, copy=False) for each in arrays)
    result = _functions.einsum(subscripts, *converted, optimize=optimize)
    if (letter := resolved_order(order, arrays[0])) != "K":
        is_column_major = letter == "F" and (order == "F" or all(each.flags.f_contiguous for each in arrays))
        result = result.copy("F" if is_column_major else "C")
    elif result.ndim > 1 and not optimize:
        _core.in_order(result, _memory_order.of_einsum(subscripts, arrays))
    return result if out is None else delivered(result.astype(out.dtype, casting=casting, copy=False), out)


def _from_lists(arguments: Sequence[Any]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts and operands of the form `einsum(a, [0, 1], b, [1, 2], [0, 2])`."""

    def spelled(axes: Sequence[Any]) -> str:
        if not all(each is ... or 0 <= operator.index(each) < len(_LETTERS) for each in axes):
            raise ValueError(f"einsum: the subscripts {list(axes)} are not all from 0 to {len(_LETTERS) - 1}")
        return "".join("..." if each is ... else _LETTERS[each] for each in axes)

    output = "->" + spelled(arguments[-1]) if len(arguments) % 2 else ""
    return ",".join(map(spelled, arguments[1::2])) + output, tuple(arguments[:-1:2])
