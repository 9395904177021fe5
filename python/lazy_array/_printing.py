"""Arrays as text, under NumPy's print options."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import lazy_array as xp

from . import _core

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["array_repr", "array_str"]


# The options that the engine's printer lacks, at the values that it follows.
_FIXED = {"formatter": None, "sign": "-", "floatmode": "maxprec", "nanstr": "nan", "infstr": "inf", "legacy": False}


def _text(x: ndarray) -> str:
    options = np.get_printoptions()
    if not _FIXED.items() <= options.items():
        return str(np.asarray(x))
    return _core.to_text(
        x, options["precision"], options["threshold"], options["edgeitems"], options["linewidth"], options["suppress"]
    )


def array_str(a: ndarray) -> str:
    """Waits, and gives what NumPy would print."""
    return _text(a)


def array_repr(arr: ndarray) -> str:
    """Waits, and gives the values and the type. Of a large array, only the corners leave the device."""
    if _core.is_forked_child():
        # A pool's worker that cannot send its result reports its repr, and hangs the pool if that raises too.
        return f"<lazy_array of shape {arr.shape}, dtype={arr.dtype}, which a forked process cannot read>"
    options = np.get_printoptions()
    edge, shown, suffix = options["edgeitems"], arr, f"dtype={arr.dtype})"
    is_summary = arr.size > options["threshold"]
    if is_summary:
        _core.eval(arr)
        for axis, extent in enumerate(arr.shape):
            if extent > 2 * edge + 1:
                # One element stays in the middle, for NumPy to leave out.
                shown = xp.take(shown, np.r_[: edge + 1, extent - edge : extent], axis)
    if is_summary or (arr.size == 0 and arr.ndim > 1):
        suffix = f"shape={arr.shape}, {suffix}"
    prefix = "lazy_array("
    values = np.array2string(np.asarray(shown), separator=", ", prefix=prefix, threshold=0 if is_summary else None)
    return f"{prefix}{values}, {suffix}"
