"""What `lib.stride_tricks` holds."""

from ._views import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
