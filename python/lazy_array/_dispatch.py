"""NumPy's functions on our arrays. Ours answer, and NumPy's own where we have none."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from . import _creation, _fallback
from ._traced_numbers import TracedNumber
from ._typing import ndarray

_SCALAR_TYPES = frozenset(np.sctypeDict.values())
# A user's ufunc never enters, since it would stay alive here.
_ufunc_counterparts: dict[np.ufunc, Any] = {}


def namespace() -> ModuleType:
    """The package, in which NumPy's protocols and the array API standard look functions up by name."""
    return sys.modules["lazy_array"]


@functools.cache
def _counterpart(module: str, name: str) -> Any:
    """Our function for one of NumPy's, or None."""
    package, _, submodule = module.partition(".")
    if package != "numpy":
        return None
    submodule = submodule.partition(".")[0]
    ours = namespace() if submodule in ("", "lib", "_core") else vars(namespace()).get(submodule)
    return None if ours is None or "scimath" in module else vars(ours).get(name)


def _ufunc_counterpart(ufunc: np.ufunc) -> Any:
    """Anyone's ufunc may have any name, so only NumPy's own and SciPy's special functions count as ours."""
    if (known := _ufunc_counterparts.get(ufunc)) is not None:
        return known
    name = ufunc.__name__
    if vars(np).get(name) is ufunc:
        ours = _counterpart("numpy", name)
    elif getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
        ours = vars(namespace().special).get(name)
    else:
        return None
    return _ufunc_counterparts.setdefault(ufunc, ours)


def _are_known(types: Iterable[type]) -> bool:
    return all(issubclass(each, ndarray) or each in (np.ndarray, np.memmap, TracedNumber) for each in types)


def _call(function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    out = keywords.get("out")
    if not isinstance(out, np.ndarray):
        return function(*arguments, **keywords)
    # As in `host += x`: the device does the work, and the result is copied back.
    staged = _creation.array(out)
    function(*arguments, **{**keywords, "out": staged})
    out[...] = np.asarray(staged)
    return out


def array_ufunc(self: ndarray, ufunc: np.ufunc, method: str, /, *inputs: Any, **keywords: Any) -> Any:
    """NumPy's protocol for ufuncs and their methods."""
    # This is how one of NumPy's scalars hands over an operator, perhaps in a tight loop.
    is_operator = method == "__call__" and not keywords and type(inputs[0]) in _SCALAR_TYPES and inputs[-1] is self
    if is_operator and len(inputs) == 2 and (counterpart := _ufunc_counterpart(ufunc)) is not None:
        return counterpart(*inputs)
    outputs = keywords.pop("out", ())
    types = [type(each) for each in (*inputs, *outputs) if hasattr(each, "__array_ufunc__")]
    function = _ufunc_counterpart(ufunc)
    if method != "__call__":
        function = getattr(function, method, None)
    if not _are_known(types):
        return NotImplemented
    if function is None or (len(outputs) > 1 and not all(isinstance(each, ndarray) for each in outputs)):
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        options = {**keywords, "out": outputs} if outputs else keywords
        return _fallback.call(name, getattr(ufunc, method), inputs, options)
    if len(outputs) > 1:
        return function(*inputs, out=outputs, **keywords)
    return _call(function, inputs, {**keywords, "out": outputs[0]} if outputs else keywords)


def array_function(
    self: ndarray, func: Callable[..., Any], types: Iterable[type], args: Sequence[Any], kwargs: dict[str, Any]
) -> Any:
    """NumPy's protocol for its other functions."""
    function = _counterpart(func.__module__, func.__name__)
    if function is func or not _are_known(types):
        return NotImplemented
    if function is None:
        # Arrays in other containers than lists and tuples stay ours, and would have NumPy dispatch here for ever.
        return _fallback.call(func.__name__, getattr(func, "__wrapped__", func), args, kwargs)
    return _call(function, args, kwargs)
