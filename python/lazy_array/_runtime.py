"""Devices, evaluation and settings."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from . import _core
from ._core import Device
from ._drawing import Drawing
from ._typing import DeviceLike, ndarray

__all__ = [
    "Statistics", "cache_dir", "cache_limit", "current_device", "device_scope", "devices", "eval", "explain",
    "fast_math", "find_device", "label", "read_only_cache_dirs", "reset_peak_bytes", "set_cache_dir", "set_cache_limit",
    "set_device", "set_host", "set_load_limit", "set_log", "set_matmul_method", "set_memory_limit", "set_pool_limit",
    "set_read_only_cache_dirs", "set_record", "set_schedule", "set_strict", "stats", "synchronize", "trim",
]  # fmt: skip


def eval(*arrays: ndarray) -> None:
    """Plans the arrays together, so that they share kernels, and queues the work. Does not wait for it."""
    _core.eval(*arrays)


def synchronize() -> None:
    """Waits until all queued work is done, on every device."""
    _core.synchronize()


def explain(*arrays: ndarray, source: bool = False, dot: bool = False) -> str:
    """What `eval` would do: the kernels, the bytes each moves, and why anything else is stored. Runs nothing.

    With `dot`, it gives a drawing in Graphviz's DOT language, which Jupyter shows as a picture.
    """
    return Drawing(_core.draw(arrays, source)) if dot else _core.explain(arrays, source)


@dataclasses.dataclass(frozen=True)
class Statistics:
    """Counters for the whole process. Further fields may be added."""

    kernels_compiled: int
    kernels_loaded: int
    kernels_launched: int
    bytes_in_use: int
    peak_bytes: int
    bytes_pooled: int
    plans_made: int
    host_evaluations: int


def stats() -> Statistics:
    """The counters as they stand."""
    return Statistics(*_core.stats())


def reset_peak_bytes() -> None:
    """Lowers `peak_bytes` to `bytes_in_use`."""
    _core.reset_peak_bytes()


def devices() -> tuple[Device, ...]:
    """Every OpenCL device of every platform."""
    return _core.devices()


def find_device(selector: Device | str | int, /) -> Device:
    """The device that "gpu", "cpu", an index into `devices()`, or part of a name selects."""
    return _core.find_device(selector)


def current_device() -> Device:
    """Where this thread's new arrays go."""
    return _core.current_device()


def set_device(device: Device | str | int, /) -> None:
    """Sets the default device of all threads. Existing arrays stay where they are."""
    _core.set_device(device)


def device_scope(device: DeviceLike, /) -> contextlib.AbstractContextManager[object]:
    """In a `with` block, makes a device current on this thread. None changes nothing."""
    return contextlib.nullcontext() if device is None else _scope(_core.device_scope, device)


def fast_math(enabled: bool = True, /) -> contextlib.AbstractContextManager[object]:
    """In a `with` block, lets the expressions that this thread builds trade their last bits for speed."""
    return _scope(_core.fast_math, enabled)


@contextlib.contextmanager
def _scope(kind: Callable[[Any], _core.device_scope | _core.fast_math], setting: object) -> Iterator[None]:
    with contextlib.closing(kind(setting)):
        yield


def label(text: str, /) -> contextlib._GeneratorContextManager[None]:
    """In a `with` block or as a decorator, names new expressions for `explain` and strict mode's errors."""
    if not isinstance(text, str):
        raise TypeError(f"label: the text must be a str, not {type(text).__name__}")
    return _labelled(text)


@contextlib.contextmanager
def _labelled(text: str) -> Iterator[None]:
    outer = _core.open_label.get("")
    _core.open_label.set(sys.intern("/".join(part for part in (outer, str(text)) if part)))
    try:
        yield
    finally:
        _core.open_label.set(outer)


def cache_dir() -> str:
    """Where compiled kernels are kept; empty if nowhere."""
    return _core.cache_dir()


def set_cache_dir(path: str | os.PathLike[str], /) -> None:
    """Moves the kernel cache. An empty path turns it off."""
    _core.set_cache_dir(path)


def read_only_cache_dirs() -> tuple[str, ...]:
    """The caches that are searched first, and never written."""
    return _core.read_only_cache_dirs()


def set_read_only_cache_dirs(paths: Iterable[str | os.PathLike[str]], /) -> None:
    """Sets those caches."""
    if isinstance(paths, (str, bytes)):
        raise TypeError("set_read_only_cache_dirs: takes a list of paths, not one")
    _core.set_read_only_cache_dirs(paths)


def cache_limit() -> int:
    """The bytes past which the least recently used kernels go; 0 if there is no cap."""
    return _core.cache_limit()


def set_cache_limit(size: int, /) -> None:
    """Sets the bytes past which the least recently used kernels go. 0 lifts the cap."""
    _core.set_cache_limit(size)


def set_log(enabled: bool, /) -> None:
    """Reports compiles, cache hits and launches on standard error."""
    _core.set_log(enabled)


def set_record(path: str | os.PathLike[str], /) -> None:
    """Adds each distinct evaluation from now on to a manifest, for prewarming. An empty path stops that."""
    _core.set_record(path)


def set_strict(enabled: bool | Literal["host"], /) -> None:
    """Makes any compile a `CompileError` that names the expression. With "host", the host runs that work instead."""
    if isinstance(enabled, str) and enabled != "host":
        raise ValueError(f'set_strict: the modes are True, False and "host", not {enabled!r}')
    _core.set_strict(bool(enabled), enabled == "host")


def set_host(use: Literal["auto", "never", "always"], /) -> None:
    """Sets when the host does the work instead of a kernel."""
    if use not in ("auto", "never", "always"):
        raise ValueError(f'set_host: the choices are "auto", "never" and "always", not {use!r}')
    _core.set_host(use == "never", use == "always")


def set_schedule(shape: Literal["auto", "cpu", "gpu"], /) -> None:
    """Overrides the shape of generated kernels. Meant for testing."""
    if shape not in ("auto", "cpu", "gpu"):
        raise ValueError(f'set_schedule: the choices are "auto", "cpu" and "gpu", not {shape!r}')
    _core.set_schedule(shape == "cpu", shape == "gpu")


def set_load_limit(size: int, /) -> None:
    """Caps the bytes of an array that `load` takes from a file."""
    _core.set_load_limit(size)


def set_matmul_method(method: Literal["automatic", "fused"], /) -> None:
    """Whether large products written from now on go to a BLAS, or to our own reduction, which can be prewarmed."""
    if method not in ("automatic", "fused"):
        raise ValueError(f'set_matmul_method: the methods are "automatic" and "fused", not {method!r}')
    _core.set_matmul_fused(method == "fused")


def set_memory_limit(size: int, /) -> None:
    """Caps the bytes of device memory in use and pooled; past them, allocation raises MemoryError. 0 lifts the cap."""
    _core.set_memory_limit(size)


def set_pool_limit(size: int, /) -> None:
    """Caps the bytes that each queue keeps for reuse."""
    _core.set_pool_limit(size)


def trim() -> None:
    """Gives all pooled memory back to the driver."""
    _core.trim()
