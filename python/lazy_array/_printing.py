"""Arrays as text, under NumPy's print options."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core, _functions
from ._exchange import asnumpy
from ._typing import ndarray

__all__ = ["array_repr", "array_str"]


# Reading so many bytes takes less time than compiling a kernel for the corners.
_READ_WHOLE_UP_TO = 16 << 20


def _options(width: int | None, precision: int | None, suppress: bool | None) -> Any:
    # Setting any option would forget the formatter.
    formatter = np.get_printoptions()["formatter"]
    return np.printoptions(linewidth=width, precision=precision, suppress=suppress, formatter=formatter)


def _text(x: ndarray, separator: str, prefix: str) -> str:
    """Of a large array, only the corners leave the device."""
    options = np.get_printoptions()
    edge, shown = options["edgeitems"], x
    is_summary = x.size > options["threshold"]
    if is_summary and x.nbytes > _READ_WHOLE_UP_TO:
        for axis, extent in enumerate(x.shape):
            if extent > 2 * edge + 1:
                # One element stays in the middle, for NumPy to leave out.
                shown = _functions.take(shown, np.r_[: edge + 1, extent - edge : extent], axis)
    return np.array2string(asnumpy(shown), separator=separator, prefix=prefix, threshold=0 if is_summary else None)


def array_str(
    a: ndarray, max_line_width: int | None = None, precision: int | None = None, suppress_small: bool | None = None
) -> str:
    """Waits, and gives what NumPy would print."""
    with _options(max_line_width, precision, suppress_small):
        return _text(a, " ", "") if a.ndim > 0 else str(asnumpy(a))


def array_repr(
    arr: ndarray, max_line_width: int | None = None, precision: int | None = None, suppress_small: bool | None = None
) -> str:
    """Waits, and gives the values and the type."""
    if _core.is_forked_child():
        # A pool's worker that cannot send its result reports its repr, and hangs the pool if that raises too.
        return f"<lazy_array of shape {arr.shape}, dtype={arr.dtype}, which a forked process cannot read>"
    hides_shape = arr.size > np.get_printoptions()["threshold"] or (arr.size == 0 and arr.ndim > 1)
    prefix, shape = "lazy_array(", f"shape={arr.shape}, " if hides_shape else ""
    with _options(max_line_width, precision, suppress_small):
        return f"{prefix}{_text(arr, ', ', prefix)}, {shape}dtype={arr.dtype})"
