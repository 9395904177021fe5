"""Random arrays, with the interface of `numpy.random`.

A draw is a function of the seed and each element's position (Philox4x32-10), not memory, so it fuses. The same seed
gives other numbers than in NumPy.
"""

from __future__ import annotations

import operator
import os
import threading
from collections.abc import MutableSequence
from typing import Any

import numpy as np

from . import _core, _registry
from ._creation import asarray
from ._distributions import Distributions, Size, _extents, _extents_for
from ._memory_order import picked_along
from ._typing import ArrayLike, DTypeLike, ndarray
from ._views import ndim
from ._writes import delivered

__all__ = [
    "Generator", "RandomState", "beta", "binomial", "bytes", "chisquare", "choice", "default_rng", "dirichlet", "draw",
    "exponential", "f", "gamma", "geometric", "get_state", "gumbel", "hypergeometric", "laplace", "logistic",
    "lognormal", "logseries", "multinomial", "multivariate_normal", "negative_binomial", "noncentral_chisquare",
    "noncentral_f", "normal", "pareto", "permutation", "poisson", "power", "rand", "randint", "randn", "random",
    "random_integers", "random_sample", "ranf", "rayleigh", "sample", "seed", "set_state", "shuffle", "standard_cauchy",
    "standard_exponential", "standard_gamma", "standard_normal", "standard_t", "triangular", "uniform", "vonmises",
    "wald", "weibull", "zipf",
]  # fmt: skip

# As a pickle has them.
_STATE_NAMES = ("_seed", "_stream", "_position")

draw = _registry.members_of("random")["draw"]


class Generator(Distributions):
    """A source of random arrays. Generators that differ in seed or in stream are independent."""

    def __init__(self, seed: Any = None, *, stream: int = 0) -> None:
        self._state = seed._state if isinstance(seed, Generator) else _core.random_stream(_seed_from(seed), stream, 0)
        self._is_seeded = seed is not None

    def __getstate__(self) -> dict[str, Any]:
        others = {name: value for name, value in vars(self).items() if name != "_state"}
        return {**others, **dict(zip(_STATE_NAMES, self._state.get(), strict=True))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name not in _STATE_NAMES})
        self._state = _core.random_stream(*(state[name] for name in _STATE_NAMES))

    @property
    def bit_generator(self) -> Generator:
        """The generator itself, which has `state` and `advance`."""
        return self

    @property
    def state(self) -> dict[str, int]:
        """The seed, the stream and the position. Assigning them back repeats the draws from there."""
        return dict(zip(("seed", "stream", "position"), self._state.get(), strict=True))

    @state.setter
    def state(self, state: dict[str, int]) -> None:
        self._state.set(state["seed"], state["stream"], state["position"])

    def spawn(self, n_children: int) -> list[Generator]:
        """Independent generators, whose seeds this one draws. Waits for them."""
        return [*map(type(self), self.integers(2**64, size=n_children, dtype=np.uint64).tolist())]

    def advance(self, count: int) -> None:
        """Skips as many elements as a draw of that size would take."""
        self._state.advance(count % 2**64)

    def permutation(self, x: ArrayLike, axis: int = 0) -> ndarray:
        """The array in random order along an axis; for an integer, the numbers below it."""
        if (host := _without_device_form(x)) is not None:
            return np.take(host, np.asarray(self.permutation(host.shape[axis])), axis)  # type: ignore[return-value]
        is_count = ndim(x) == 0 and np.asarray(x).dtype.kind in "iu"
        values: Any = np.asarray(x).item() if is_count else asarray(x)
        result = self._draw(_core.random_permutation, values, axis)
        return _core.in_order(result, picked_along(values, axis)) if result.ndim > 1 else result

    def permuted(self, x: ArrayLike, *, axis: int | None = None, out: ndarray | None = None) -> ndarray:
        """Each line along an axis in an order of its own, or without an axis, all elements in one."""
        return delivered(_core.as_writable(self._draw(_core.random_permuted, x, axis)), out)

    def shuffle(self, x: ndarray | MutableSequence[Any], axis: int = 0) -> None:
        """Puts an array in random order along an axis, or a list."""
        if isinstance(x, MutableSequence) and axis == 0:
            x[:] = [x[position] for position in self.permutation(len(x)).tolist()]
        elif ndim(x) == 0:
            raise TypeError("shuffle: a 0-d array has no order")
        else:
            x[...] = self.permutation(x, axis)  # type: ignore[call-overload]

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Elements from along an axis of `a`, or numbers below it, evenly or with the probabilities `p`.

        Checking the probabilities waits for them.
        """
        if (host := _without_device_form(a)) is not None:
            return np.take(host, np.asarray(self.choice(host.shape[axis], size, replace, p)), axis)
        items = np.asarray(a).item() if ndim(a) == 0 else a
        chosen = self._draw(_core.random_choice, items, _extents(size), replace, p, axis)
        return chosen if size is None else _core.as_writable(chosen)


class RandomState(Generator):
    """A generator with the further names of NumPy's older interface."""

    random_sample = Generator.random
    randint = Generator.integers

    def get_state(self, legacy: bool = True) -> dict[str, int]:
        """What `set_state` takes to repeat the draws from here."""
        return self.state

    def set_state(self, state: dict[str, int]) -> None:
        """Goes back to where `get_state` was called."""
        self.state = state

    def random_integers(self, low: ArrayLike, high: ArrayLike | None = None, size: Size = None) -> ndarray:
        """Integers from `low` to `high`, or from 1 to `low`, with both ends."""
        first, last = (1, low) if high is None else (low, high)
        return self.integers(first, last, size, endpoint=True)

    def seed(self, seed: Any = None) -> None:
        """Starts afresh."""
        self._state.set(_seed_from(seed), 0, 0)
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


def _seed_from(seed: Any) -> int:
    """An integer of 64 bits is taken as it is. NumPy boils its other kinds of seed down to one."""
    if seed is None:
        return int.from_bytes(os.urandom(8), "little")
    if isinstance(seed, (int, np.integer)) or _core.is_scalar(seed):
        if (seed := operator.index(seed)) < 0:
            raise ValueError(f"a seed cannot be negative, as {seed} is")
        if seed < 2**64:
            return seed  # type: ignore[no-any-return]
    return int(
        np.random.default_rng(np.asarray(seed) if isinstance(seed, ndarray) else seed).bit_generator.random_raw()
    )


def _without_device_form(items: object) -> np.ndarray[Any, Any] | None:
    """Items such as strings as a NumPy array; None for any that our arrays can hold."""
    if isinstance(items, (ndarray, int)) or (
        isinstance(items, (list, tuple)) and items and isinstance(items[0], ndarray)
    ):
        return None
    host = np.asarray(items)
    return host if host.ndim > 0 and host.dtype.kind in "SUOT" else None


def default_rng(seed: Any = None) -> Generator:
    """A generator with this seed, or with one from the operating system."""
    return seed if isinstance(seed, Generator) else Generator(seed)


# The functions below share one generator, as NumPy's older interface does.
_shared = RandomState()


def _part_from_parent() -> None:
    """Forked workers would all draw their parent's numbers, which is wanted only if the program chose the seed."""
    Distributions._lock = threading.RLock()
    if not _shared._is_seeded:
        _shared.seed()


os.register_at_fork(after_in_child=_part_from_parent)

random = _shared.random
random_sample = ranf = sample = _shared.random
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
beta = _shared.beta
binomial = _shared.binomial
bytes = _shared.bytes
chisquare = _shared.chisquare
dirichlet = _shared.dirichlet
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
get_state = _shared.get_state
gumbel = _shared.gumbel
hypergeometric = _shared.hypergeometric
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
logseries = _shared.logseries
multinomial = _shared.multinomial
multivariate_normal = _shared.multivariate_normal
negative_binomial = _shared.negative_binomial
noncentral_chisquare = _shared.noncentral_chisquare
noncentral_f = _shared.noncentral_f
pareto = _shared.pareto
poisson = _shared.poisson
power = _shared.power
random_integers = _shared.random_integers
rayleigh = _shared.rayleigh
set_state = _shared.set_state
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_t = _shared.standard_t
triangular = _shared.triangular
vonmises = _shared.vonmises
wald = _shared.wald
weibull = _shared.weibull
zipf = _shared.zipf


def __getattr__(name: str) -> Any:
    """NumPy's bit generators and `SeedSequence`, which serve here as seeds."""
    if name.startswith("_") or name not in np.random.__all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(np.random, name)
