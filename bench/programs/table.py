"""What the programs share: their types, and the table in which each is entered."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy

# An array of whichever module a program is given.
Array: TypeAlias = Any
Results: TypeAlias = tuple[Array, ...]
Function = TypeVar("Function", bound=Callable[..., Results])
# From `random(*shape)`, which is uniform in [0, 1), and a size, makes the arguments.
Inputs: TypeAlias = Callable[[Callable[..., Array], int], Sequence[Array]]

SIZES = ("small", "large", "huge")


@functools.lru_cache(maxsize=1)
def drawn(inputs: Inputs, size: int) -> Sequence[Array]:
    generator = numpy.random.default_rng(1)
    return inputs(lambda *shape: generator.random(shape), size)


@dataclass(frozen=True)
class Program:
    group: str
    sizes: dict[str, int]
    inputs: Inputs
    function: Callable[..., Results]

    def arguments(self, module: ModuleType, size: str) -> list[Array]:
        """New arrays of the module, with the same values every time."""
        made = drawn(self.inputs, self.sizes[size])
        return [module.array(each) if isinstance(each, numpy.ndarray) else each for each in made]


PROGRAMS: dict[str, Program] = {}


def program(sizes: tuple[int, int, int], inputs: Inputs) -> Callable[[Function], Function]:
    """Enters a function, in the group that its file is named for."""

    def enter(function: Function) -> Function:
        group = function.__module__.rpartition(".")[2]
        PROGRAMS[function.__name__] = Program(group, dict(zip(SIZES, sizes, strict=True)), inputs, function)
        return function

    return enter


def single(*arrays: Array) -> list[Array]:
    return [each.astype(numpy.float32) for each in arrays]


def agree(expected: Sequence[Array], actual: Sequence[Array]) -> bool:
    """Whether two programs' results, as NumPy's arrays, differ by no more than rounding would explain."""
    return all(
        (want.shape, want.dtype) == (got.shape, got.dtype)
        and numpy.linalg.norm(want - got) <= (1e-3 if want.dtype == numpy.float32 else 1e-6) * numpy.linalg.norm(want)
        for want, got in zip(expected, actual, strict=True)
    )
