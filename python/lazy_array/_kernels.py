"""Whole kernels in OpenCL C, and compiling ahead of time."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._creation import asarray, copy
from ._host_calls import is_sequence
from ._typing import DTypeLike, ShapeLike, ndarray

__all__ = ["kernel", "local_memory", "precompile"]


@dataclasses.dataclass(frozen=True)
class local_memory:
    """The argument for a `local` pointer: so many bytes for each work-group."""

    size: int


class kernel:
    """A whole kernel in OpenCL C, compiled at its first launch on each device and kept in the disk cache."""

    def __init__(self, source: str, name: str) -> None:
        self._kernel, self.__name__ = _core.kernel(source.encode(), name), name

    def __call__(self, global_size: ShapeLike, *arguments: object, local_size: ShapeLike = ()) -> None:
        """Queues the kernel over up to three dimensions of work-items.

        An array becomes a `global` pointer to its row-major elements, and takes the kernel's writes unless it is
        read-only. A number has a type, as `float32(2)` does. Nothing checks that the kernel stays inside its arrays.
        """
        copies: dict[int, tuple[ndarray, ndarray]] = {}

        def passed(argument: object) -> object:
            if isinstance(argument, local_memory):
                return argument.size
            if isinstance(argument, np.generic) or _core.is_scalar(argument):
                return np.asarray(argument).tobytes()
            if not isinstance(argument, ndarray):
                raise TypeError(
                    f"{self.__name__}: takes arrays, local_memory, and numbers with a type, such as float32(2); "
                    f"not {type(argument).__name__}"
                )
            if not argument.flags.writeable or _core.place_of(argument)[0] is argument:
                return argument
            # A view has no buffer of its own.
            return copies.setdefault(id(argument), (argument, copy(argument, "C")))[1]

        self._kernel.launch(global_size, local_size, [*map(passed, arguments)])
        for view, written in copies.values():
            view[...] = written


def precompile(function: Callable[..., Any], *examples: ndarray | tuple[ShapeLike, DTypeLike]) -> None:
    """Compiles, for the current device, what a function needs on row-major arrays like these, or others of their ranks.

    An example is an array, or a shape and a type. The function is called once, with arrays that have no data, and may
    return an array or a sequence of them.
    """
    forms = [each if isinstance(each, tuple) else (each.shape, each.dtype) for each in examples]

    def results() -> list[ndarray]:
        result = function(*(asarray(_core.stand_in(dtype, shape)) for shape, dtype in forms))
        return [each for each in (result if is_sequence(result) else [result]) if isinstance(each, ndarray)]

    _core.precompile(results)
