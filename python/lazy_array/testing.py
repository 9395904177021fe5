"""NumPy's assertions. Those that compare are given NumPy's own arrays and scalars, which they treat apart."""

from __future__ import annotations

import functools
from typing import Any

import numpy.testing

from ._host_calls import call_on_copies

__all__ = numpy.testing.__all__


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    theirs = getattr(numpy.testing, name)
    if not name.startswith("assert_") or not any(each in name for each in ("array", "equal", "allclose")):
        return theirs
    return functools.wraps(theirs)(lambda *arguments, **keywords: call_on_copies(theirs, arguments, keywords))
