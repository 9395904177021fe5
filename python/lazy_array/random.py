"""Random arrays, with the interface of `numpy.random`.

A draw is a function of the seed and each element's position (Philox4x32-10), not memory, so it fuses. The same seed
gives other numbers than in NumPy.
"""

from __future__ import annotations

import operator
import os
import secrets
import threading
from collections.abc import Callable, MutableSequence
from typing import Any

import numpy as np

from . import _core, _fallback, _functions, _views
from ._creation import asarray
from ._host_calls import call_on_copies
from ._memory_order import picked_along
from ._typing import ArrayLike, DTypeLike, ShapeLike, ndarray
from ._views import ndim

__all__ = [
    "Generator", "RandomState", "choice", "default_rng", "exponential", "normal", "permutation", "rand", "randint",
    "randn", "random", "random_sample", "seed", "shuffle", "standard_normal", "uniform",
]  # fmt: skip

Size = ShapeLike | None

# As a pickle has them.
_STATE_NAMES = ("_seed", "_stream", "_position")
# NumPy's generators have these, which are no draws.
_NOT_DRAWS = ("bit_generator", "get_state", "set_state", "spawn")


class Generator:
    """A source of random arrays. Generators that differ in seed or in stream are independent."""

    _lock = threading.RLock()
    _numpy_class: Any = np.random.Generator

    def __init__(self, seed: int | None = None, *, stream: int = 0) -> None:
        self._state = _core.random_stream(_checked_seed(seed), stream, 0)
        self._is_seeded = seed is not None

    def __getstate__(self) -> dict[str, Any]:
        others = {name: value for name, value in vars(self).items() if name != "_state"}
        return {**others, **dict(zip(_STATE_NAMES, self._state.get(), strict=True))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name not in _STATE_NAMES})
        self._state = _core.random_stream(*(state[name] for name in _STATE_NAMES))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """NumPy's other distributions, from a generator of its own that one draw of ours seeds."""
        if name.startswith("_") or name in _NOT_DRAWS or not hasattr(self._numpy_class, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

        def draw(*arguments: object, **keywords: object) -> Any:
            _fallback.admit(f"random.{name}", stacklevel=2)
            if _core.is_compiling():
                raise TypeError(f"NumPy draws {name} on the host, so a compiled function has to take it as an argument")
            theirs = self._numpy_class(np.random.PCG64(self.integers(2**63 - 1).item()))
            return call_on_copies(getattr(theirs, name), arguments, keywords)

        return draw

    def advance(self, count: int) -> None:
        """Skips as many elements as a draw of that size would take."""
        self._state.advance(count % 2**64)

    def _draw(self, function: Callable[..., ndarray], *arguments: object) -> ndarray:
        with self._lock:
            return function(self._state, *arguments)

    def random(self, size: Size = None, dtype: DTypeLike = None) -> ndarray:
        """Uniform in [0, 1)."""
        return self._draw(_core.random_fractions, _extents(size), dtype)

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = None
    ) -> ndarray:
        """Uniform from `low` up to `high`, which may be arrays."""
        return self._draw(_core.random_uniform, low, high, _extents(size), dtype)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = None) -> ndarray:
        """Normal with mean 0 and standard deviation 1."""
        return self._draw(_core.random_standard_normal, _extents(size), dtype)

    def normal(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = None
    ) -> ndarray:
        """Normal with this mean and standard deviation, which may be arrays."""
        _check_scale("normal", scale)
        return self._draw(_core.random_normal, loc, scale, _extents(size), dtype)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Exponential with this mean."""
        _check_scale("exponential", scale)
        return self._draw(_core.random_exponential, scale, _extents_for("exponential", size, scale), None)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> ndarray:
        """Integers from `low` up to `high`, or from 0 up to `low`. `endpoint` includes the upper bound.

        The bounds may be arrays; checking them waits for them.
        """
        first, last = (0, low) if high is None else (low, high)
        if ndim(first) + ndim(last) == 0:
            return self._draw(_core.random_integers, first, last, _extents(size), dtype, endpoint)
        extents = _extents_for("integers", size, first, last)
        return self._draw(_core.random_integers_between, first, last, extents, dtype, endpoint)

    def permutation(self, x: ArrayLike, axis: int = 0) -> ndarray:
        """The array in random order along an axis; for an integer, the numbers below it."""
        is_count = ndim(x) == 0 and np.asarray(x).dtype.kind in "iu"
        values: Any = np.asarray(x).item() if is_count else asarray(x)
        result = self._draw(_core.random_permutation, values, axis)
        return _core.in_order(result, picked_along(values, axis)) if result.ndim > 1 else result

    def shuffle(self, x: ndarray | MutableSequence[Any], axis: int = 0) -> None:
        """Puts an array in random order along an axis, or a list."""
        if isinstance(x, MutableSequence) and axis == 0:
            x[:] = [x[position] for position in self.permutation(len(x)).tolist()]
        elif ndim(x) == 0:
            raise TypeError("shuffle: a 0-d array has no order")
        else:
            x[...] = self.permutation(x, axis)  # type: ignore[call-overload]

    def choice(self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike | None = None) -> ndarray:
        """Elements from along the first axis of `a`, or numbers below it, evenly or with the probabilities `p`.

        Checking the probabilities waits for them.
        """
        items = np.asarray(a).item() if ndim(a) == 0 else a
        chosen = self._draw(_core.random_choice, items, _extents(size), replace, p)
        return chosen if size is None else _core.as_writable(chosen)


class RandomState(Generator):
    """A generator with the further names of NumPy's older interface."""

    _numpy_class = np.random.RandomState

    random_sample = Generator.random
    randint = Generator.integers

    def seed(self, seed: int | None = None) -> None:
        """Starts afresh."""
        self._state.set(_checked_seed(seed), 0, 0)
        self._is_seeded = seed is not None

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = None
    ) -> ndarray:
        """Uniform from `low` toward `high`, which may be arrays, and may be the lower."""
        if isinstance(low, (int, float)) and isinstance(high, (int, float)) and not low > high:
            return super().uniform(low, high, size, dtype=dtype)
        first, last = (asarray(each, np.dtype(dtype)) for each in (low, high))
        return first + (last - first) * self.random(_extents_for("uniform", size, first, last), dtype)

    def rand(self, *extents: int) -> ndarray:
        """Uniform in [0, 1)."""
        return self.random(extents)

    def randn(self, *extents: int) -> ndarray:
        """Normal with mean 0 and standard deviation 1."""
        return self.standard_normal(extents)


def _checked_seed(seed: int | None) -> int:
    number = secrets.randbits(64) if seed is None else operator.index(seed)
    if not 0 <= number < 2**64:
        raise ValueError(f"a seed is an integer from 0 to 2**64 - 1, not {seed}")
    return number


def _check_scale(name: str, scale: ArrayLike) -> None:
    """One on the device is checked by the kernel that uses it."""
    if not isinstance(scale, ndarray) and np.any(np.less(scale, 0)):
        raise ValueError(f"{name}: the scale cannot be negative, as {scale!r} is")


def _extents_for(name: str, size: Size, *parameters: ArrayLike) -> tuple[int, ...]:
    common = _functions.broadcast_shapes(*map(_views.shape, parameters))
    extents = common if size is None else _functions.broadcast_shapes(size)
    if _functions.broadcast_shapes(extents, common) != extents:
        raise ValueError(f"{name}: a parameter of shape {common} does not fit the size {extents}")
    return extents


def _extents(size: Size) -> ShapeLike:
    return () if size is None else size


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A generator with this seed, or with one from the operating system."""
    return seed if isinstance(seed, Generator) else Generator(seed)


# The functions below share one generator, as NumPy's older interface does.
_shared = RandomState()


def _part_from_parent() -> None:
    """Forked workers would all draw their parent's numbers, which is wanted only if the program chose the seed."""
    Generator._lock = threading.RLock()
    if not _shared._is_seeded:
        _shared.seed()


os.register_at_fork(after_in_child=_part_from_parent)

random = _shared.random
random_sample = _shared.random
uniform = _shared.uniform
standard_normal = _shared.standard_normal
normal = _shared.normal
exponential = _shared.exponential
randint = _shared.integers
permutation = _shared.permutation
shuffle = _shared.shuffle
choice = _shared.choice
seed = _shared.seed
rand = _shared.rand
randn = _shared.randn


def __getattr__(name: str) -> Any:
    if name.startswith("_") or name not in np.random.__all__ or not hasattr(_shared, name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_shared, name)
