"""NumPy's settings for floating-point errors. Kernels report none, so a setting that relies on a report is refused."""

from typing import Any

import numpy as np

__all__ = ["errstate", "seterr"]


def _check_modes(name: str, *modes: object) -> None:
    for mode in modes:
        if mode in ("raise", "call", "log"):
            raise ValueError(f"{name}: kernels report no floating-point errors, so {mode!r} is not possible")


def errstate(**modes: Any) -> np.errstate:
    """NumPy's own `errstate`, for code that silences its warnings."""
    _check_modes("errstate", *modes.values())
    return np.errstate(**modes)


def seterr(all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None) -> Any:
    """NumPy's own `seterr`, likewise."""
    _check_modes("seterr", all, divide, over, under, invalid)
    return np.seterr(all, divide, over, under, invalid)
