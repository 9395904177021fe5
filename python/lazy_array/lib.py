"""NumPy's longer way to two functions: `lib.stride_tricks.sliding_window_view` and `as_strided`."""

import numpy as _np

from . import _fallback
from . import _stride_tricks as stride_tricks

__all__ = ["stride_tricks"]
__getattr__ = _fallback.lookup_in(_np.lib)
