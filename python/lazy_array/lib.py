"""NumPy's longer way to two functions: `lib.stride_tricks.sliding_window_view` and `as_strided`."""

from . import _stride_tricks as stride_tricks

__all__ = ["stride_tricks"]
