"""Random arrays, with the interface of `numpy.random`.

A draw is a function of the seed and each element's position (Philox4x32-10), not memory, so it fuses. The same seed
gives other numbers than in NumPy.
"""

from __future__ import annotations

import math
import operator
import secrets
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

import lazy_array as xp

from . import _core
from ._typing import ArrayLike, DTypeLike, ShapeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "Generator", "RandomState", "choice", "default_rng", "exponential", "normal", "permutation", "rand", "randint",
    "randn", "random", "random_sample", "seed", "shuffle", "standard_normal", "uniform",
]  # fmt: skip

Size = ShapeLike | None


class Generator:
    """A source of random arrays. Generators that differ in seed or in stream are independent."""

    _lock = threading.Lock()

    def __init__(self, seed: int | None = None, *, stream: int = 0) -> None:
        self._seed = secrets.randbits(64) if seed is None else operator.index(seed)
        self._stream = stream
        self._position = 0
        if not 0 <= self._seed < 2**64:
            raise ValueError(f"a seed is an integer from 0 to 2**64 - 1, not {seed}")

    def advance(self, count: int) -> None:
        """Skips as many elements as a draw of that size would take."""
        self._position = (self._position + count) % 2**64

    def _draw(self, function: Callable[..., ndarray], *arguments: object) -> ndarray:
        with self._lock:
            result = function(self._seed, self._stream, self._position, *arguments)
            self.advance(result.size)
        return result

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
        return self._draw(_core.random_normal, loc, scale, _extents(size), dtype)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Exponential with this mean."""
        if not isinstance(scale, xp.ndarray) and np.any(np.asarray(scale) < 0):
            raise ValueError(f"exponential: the scale cannot be negative, as {scale} is")
        extents = xp.shape(scale) if size is None else xp.broadcast_shapes(size)
        if xp.broadcast_shapes(extents, xp.shape(scale)) != extents:
            raise ValueError(f"exponential: a scale of shape {xp.shape(scale)} does not fit the size {extents}")
        return -xp.log1p(-self.random(extents)) * scale

    def integers(
        self, low: int, high: int | None = None, size: Size = None, dtype: DTypeLike = np.int64, endpoint: bool = False
    ) -> ndarray:
        """Integers from `low` up to `high`, or from 0 up to `low`. `endpoint` includes the upper bound."""
        bounds = (0, low) if high is None else (low, high)
        return self._draw(_core.random_integers, *bounds, _extents(size), dtype, endpoint)

    def permutation(self, x: ArrayLike, axis: int = 0) -> ndarray:
        """The array in random order along an axis; for an integer, the numbers below it."""
        if xp.ndim(x) == 0:
            return xp.argsort(self.integers(0, 2**64 - 1, np.asarray(x).item(), np.uint64, endpoint=True))
        return xp.take(x, self.permutation(xp.size(x, axis)), axis)

    def shuffle(self, x: ndarray, axis: int = 0) -> None:
        """Puts the array in random order along an axis."""
        x[...] = self.permutation(x, axis)

    def choice(self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike | None = None) -> ndarray:
        """Elements from along the first axis of `a`, or numbers below it, evenly or with the weights `p`.

        Checking the weights waits for them.
        """
        count = np.asarray(a).item() if xp.ndim(a) == 0 else xp.size(a, 0)
        extents = xp.broadcast_shapes(_extents(size))
        if p is not None:
            _check_weights(xp.asarray(p), count, 1 if replace else math.prod(extents))
        if not replace:
            if math.prod(extents) > count:
                raise ValueError(f"choice: {count} candidates do not fill shape {extents} without replacement")
            # Sorting exponential waits by their rates is drawing one after another.
            order = self.permutation(count) if p is None else xp.argsort(self.exponential(size=count) / p)
            chosen = order[: math.prod(extents)].reshape(extents)
        elif p is None:
            chosen = self.integers(count, size=size)
        else:
            totals = xp.cumsum(p, dtype=float)
            chosen = xp.searchsorted(totals / totals[-1], self.random(size), "right")
        return chosen if xp.ndim(a) == 0 else xp.take(a, chosen, 0)


class RandomState(Generator):
    """A generator with the further names of NumPy's older interface."""

    random_sample = Generator.random
    randint = Generator.integers

    def seed(self, seed: int | None = None) -> None:
        """Starts afresh."""
        Generator.__init__(self, seed)

    def rand(self, *extents: int) -> ndarray:
        """Uniform in [0, 1)."""
        return self.random(extents)

    def randn(self, *extents: int) -> ndarray:
        """Normal with mean 0 and standard deviation 1."""
        return self.standard_normal(extents)


def _check_weights(weights: ndarray, count: int, needed: int) -> None:
    if weights.shape != (count,):
        raise ValueError(f"choice: {count} candidates need as many weights, not shape {weights.shape}")
    if not xp.all((weights >= 0) & xp.isfinite(weights)) & (xp.count_nonzero(weights) >= needed):
        raise ValueError(f"choice: the weights must be finite and not negative, and {needed} or more of them positive")


def _extents(size: Size) -> ShapeLike:
    return () if size is None else size


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A generator with this seed, or with one from the operating system."""
    return seed if isinstance(seed, Generator) else Generator(seed)


# The functions below share one generator, as NumPy's older interface does.
_shared = RandomState()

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
