"""Running folds. An operator must be associative; it need not commute. Without an axis, the order is row-major."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING

from numpy.lib.array_utils import normalize_axis_index

import lazy_array as xp

from . import _core
from ._operators import fold_with
from ._reductions import converted_into, type_for_out
from ._typing import ArrayLike, DTypeLike, Operator

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "exclusive_scan", "inclusive_scan", "segmented_scan",
]  # fmt: skip


def cumsum(a: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: ndarray | None = None) -> ndarray:
    """The running sums. Narrow integers widen to 64 bits."""
    return converted_into(_core.cumulate(False, a, (axis, None), type_for_out(a, dtype, out)), out)


def cumprod(a: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: ndarray | None = None) -> ndarray:
    """The running products. Narrow integers widen to 64 bits."""
    return converted_into(_core.cumulate(True, a, (axis, None), type_for_out(a, dtype, out)), out)


def _cumulative(multiplies: bool, x: ArrayLike, axis: int | None, dtype: DTypeLike, include_initial: bool) -> ndarray:
    values = xp.atleast_1d(x)
    if axis is None and values.ndim > 1:
        raise ValueError(f"a cumulative sum or product of shape {values.shape} needs an axis")
    along = normalize_axis_index(axis or 0, values.ndim)
    result = _core.cumulate(multiplies, values, (along, None), dtype)
    widths = [(int(each == along), 0) for each in range(values.ndim)]
    return xp.pad(result, widths, constant_values=multiplies) if include_initial else result


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running sums along an axis, after a 0 if `include_initial` is set."""
    return converted_into(_cumulative(False, x, axis, type_for_out(x, dtype, out), include_initial), out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running products along an axis, after a 1 if `include_initial` is set."""
    return converted_into(_cumulative(True, x, axis, type_for_out(x, dtype, out), include_initial), out)


def inclusive_scan(
    x: ArrayLike,
    /,
    op: Operator = operator.add,
    axis: int | None = None,
    *,
    initial: ArrayLike | None = None,
    heads: ArrayLike | None = None,
) -> ndarray:
    """`x0, op(x0, x1), op(op(x0, x1), x2), ...`. It starts afresh wherever the mask `heads` is true."""
    values = xp.asarray(x)
    return _core.scan_with(fold_with(op, values, initial), values, initial, False, (axis, heads))


def exclusive_scan(
    x: ArrayLike,
    /,
    initial: ArrayLike,
    op: Operator = operator.add,
    axis: int | None = None,
    *,
    heads: ArrayLike | None = None,
) -> ndarray:
    """`initial, op(initial, x0), ...`, without the last element."""
    values = xp.asarray(x)
    return _core.scan_with(fold_with(op, values, initial), values, initial, True, (axis, heads))


def segmented_scan(x: ArrayLike, /, heads: ArrayLike, op: Operator = operator.add) -> ndarray:
    """An inclusive scan that starts afresh wherever `heads` is true."""
    return inclusive_scan(x, op, heads=heads)
