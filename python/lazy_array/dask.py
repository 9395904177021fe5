"""Importing this makes "lazy_array" a backend of `dask.array`: chunks are our arrays, and a fused task is one kernel.

    import lazy_array.dask

    x = dask.array.from_array(values).to_backend("lazy_array")

Inside a task, operations only build an expression. It runs when the task ends, since Dask would take a pending sum for
a few bytes while it keeps all its operands alive.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from . import _creation, _exchange, _functions, _runtime
from ._array import ndarray

try:
    import dask
    import dask.array as da
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("lazy_array.dask needs Dask: pip install 'lazy-array[dask]'", name="dask") from missing

from dask import callbacks, local
from dask.array import backends, dispatch
from dask.sizeof import sizeof
from dask.tokenize import normalize_token

__all__: list[str] = []

_POOL_SHARE = 8
_is_pool_fitted = False


def _arrays_in(result: object) -> Iterator[ndarray]:
    """A step of a reduction gives its partial results in a dict, a list or a tuple."""
    if isinstance(result, ndarray):
        yield result
    elif isinstance(result, (dict, list, tuple)):
        for part in result.values() if isinstance(result, dict) else result:
            yield from _arrays_in(part)


def _after_local_task(key: object, result: object, *state: object) -> None:
    if arrays := list(_arrays_in(result)):
        _runtime.eval(*arrays)


@contextlib.contextmanager
def _local_callbacks(given: Any = None) -> Iterator[list[Any]]:
    """Dask's callbacks for one `compute`, after ours.

    A registered callback would not do: Dask hides those from a `compute` that starts during another, and loses them for
    good if the two end out of order.
    """
    with callbacks.local_callbacks(given) as others:
        yield [callbacks.normalize_callback(callbacks.Callback(posttask=_after_local_task)), *others]


def _fit_pool_to_worker() -> None:
    """A worker whose spilled chunks stay in a CPU device's pool sees no memory come back, and pauses for ever."""
    global _is_pool_fitted
    if _is_pool_fitted or "distributed" not in sys.modules:
        return
    with contextlib.suppress(ValueError):
        limit = sys.modules["distributed"].get_worker().memory_manager.memory_limit
        _is_pool_fitted = True
        if limit and not _runtime.current_device().is_gpu:
            _runtime.set_pool_limit(limit // _POOL_SHARE)


def _finished_size(array: ndarray) -> int:
    """A worker measures each result in the thread of its task, which makes this the end of the task."""
    _fit_pool_to_worker()
    _runtime.eval(array)
    array.device.synchronize()
    return array.nbytes


def _chunk_percentiles(chunk: ndarray, q: ndarray, method: str = "linear") -> tuple[ndarray | None, int]:
    """A chunk's share of Dask's approximate percentiles."""
    return _functions.percentile(chunk, q, method=method) if len(chunk) else None, len(chunk)


def _to_device(chunk: Any) -> ndarray:
    return _creation.asarray(chunk)


def _making(name: str, model_keyword: str) -> Any:
    """Dask's own function, told by an example what type of chunk to make."""

    def create(*arguments: Any, **keywords: Any) -> da.Array:
        if keywords.get(model_keyword) is None:
            keywords[model_keyword] = _creation.empty(())
        with dask.config.set({"array.backend": "numpy"}):
            return getattr(da, name)(*arguments, **keywords)

    create.__name__ = name
    return staticmethod(create)


class Backend(backends.ArrayBackendEntrypoint):  # type: ignore[misc]
    """What Dask looks up under the name "lazy_array"."""

    zeros = _making("zeros", "meta")
    ones = _making("ones", "meta")
    empty = _making("empty", "meta")
    full = _making("full", "meta")
    arange = _making("arange", "like")

    @classmethod
    def to_backend(cls, data: da.Array, **options: object) -> da.Array:
        if isinstance(data._meta, ndarray):
            return data
        return data.map_blocks(_to_device, meta=_creation.empty((0,) * data.ndim, data.dtype))

    @property
    def RandomState(self) -> NoReturn:
        raise NotImplementedError('dask.array.random needs the "numpy" backend; call to_backend on what it draws')

    default_bit_generator = RandomState


def _register() -> None:
    backends.array_creation_dispatch.register_backend("lazy_array", Backend())
    da.register_chunk_type(ndarray)
    handlers: list[tuple[Any, Callable[..., Any]]] = [
        (sizeof, _finished_size),
        (normalize_token, lambda array: ("lazy_array", normalize_token(_exchange.asnumpy(array)))),
        (dispatch.to_numpy_dispatch, _exchange.asnumpy),
        (dispatch.concatenate_lookup, _functions.concatenate),
        (dispatch.empty_lookup, _creation.empty),
        (dispatch.percentile_lookup, _chunk_percentiles),
        (dispatch.numel_lookup, backends._numel_arraylike),
    ]
    for lookup, handler in handlers:
        lookup.register(ndarray, handler)
    local.local_callbacks = _local_callbacks


_register()
