"""The draws of numbers that a generator offers. Their parameters may be arrays."""

from __future__ import annotations

import builtins
import threading
import warnings
from collections.abc import Callable

import numpy as np

from . import _core, _functions, _views
from ._typing import ArrayLike, DTypeLike, ShapeLike, ndarray
from ._views import ndim
from ._writes import delivered

Size = ShapeLike | None


class Distributions:
    _lock = threading.RLock()
    _state: _core.random_stream

    def _draw(self, function: Callable[..., ndarray], *arguments: object) -> ndarray:
        with self._lock:
            return function(self._state, *arguments)

    def random(self, size: Size = None, dtype: DTypeLike = None, out: ndarray | None = None) -> ndarray:
        """Uniform in [0, 1)."""
        return _into(out, self._draw(_core.random_fractions, _extents(size, out), dtype))

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = None
    ) -> ndarray:
        """Uniform from `low` up to `high`, which may be arrays."""
        return self._draw(_core.random_uniform, low, high, _extents(size), dtype)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = None, out: ndarray | None = None) -> ndarray:
        """Normal with mean 0 and standard deviation 1."""
        return _into(out, self._draw(_core.random_standard_normal, _extents(size, out), dtype))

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
        if type(last) is int and last == 2**64 and not endpoint:
            last, endpoint = last - 1, True
        if ndim(first) + ndim(last) == 0:
            return self._draw(_core.random_integers, first, last, _extents(size), dtype, endpoint)
        extents = _extents_for("integers", size, first, last)
        return self._draw(_core.random_integers_between, first, last, extents, dtype, endpoint)

    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike = None, method: str = "zig", out: ndarray | None = None
    ) -> ndarray:
        """Exponential with mean 1. There is one method, whichever is named."""
        return _into(out, self._draw(_core.random_exponential, 1.0, _extents(size, out), dtype))

    def _from_table(self, name: str, size: Size, *parameters: ArrayLike, dtype: DTypeLike = None) -> ndarray:
        row, gives_integers = _core.distributions[name]
        extents = _extents_for(name, size, *parameters) if size == () else _extents(size)
        drawn = self._draw(_core.random_draw, row, parameters, extents, np.int64 if gives_integers else dtype)
        return drawn if size is None else _core.as_writable(drawn)

    def standard_gamma(
        self, shape: ArrayLike, size: Size = None, dtype: DTypeLike = None, out: ndarray | None = None
    ) -> ndarray:
        """`gamma` with the scale 1."""
        return _into(
            out, self._from_table("gamma", size if out is None else _extents(size, out), shape, 1.0, dtype=dtype)
        )

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> ndarray:
        """From 0 to 1, with a density that goes as `x**(a - 1) * (1 - x)**(b - 1)`."""
        return self._from_table("beta", size, a, b)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> ndarray:
        """The successes among `n` trials, each with the probability `p`."""
        return self._from_table("binomial", size, n, p)

    def chisquare(self, df: ArrayLike, size: Size = None) -> ndarray:
        """The sum of the squares of `df` standard normal numbers."""
        return self._from_table("chisquare", size, df)

    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None) -> ndarray:
        """The ratio of two `chisquare` numbers, each over its degrees of freedom."""
        return self._from_table("f", size, dfnum, dfden)

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """With a density that goes as `x**(shape - 1) * exp(-x / scale)`."""
        return self._from_table("gamma", size, shape, scale)

    def geometric(self, p: ArrayLike, size: Size = None) -> ndarray:
        """The trials up to the first success."""
        return self._from_table("geometric", size, p)

    def gumbel(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """The limit of the greatest of many numbers with an exponential tail."""
        return self._from_table("gumbel", size, loc, scale)

    def hypergeometric(self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Size = None) -> ndarray:
        """The good items among `nsample` that are drawn without replacement."""
        return self._from_table("hypergeometric", size, ngood, nbad, nsample)

    def laplace(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Exponential on both sides of `loc`."""
        return self._from_table("laplace", size, loc, scale)

    def logistic(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """With `expit` as its distribution function."""
        return self._from_table("logistic", size, loc, scale)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """The exponential of a normal number."""
        return self._from_table("lognormal", size, mean, sigma)

    def logseries(self, p: ArrayLike, size: Size = None) -> ndarray:
        """From 1 on, with probabilities that go as `p**k / k`."""
        return self._from_table("logseries", size, p)

    def negative_binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> ndarray:
        """The failures before `n` successes."""
        return self._from_table("negative_binomial", size, n, p)

    def noncentral_chisquare(self, df: ArrayLike, nonc: ArrayLike, size: Size = None) -> ndarray:
        """`chisquare` of normal numbers whose squared means add up to `nonc`."""
        return self._from_table("noncentral_chisquare", size, df, nonc)

    def noncentral_f(self, dfnum: ArrayLike, dfden: ArrayLike, nonc: ArrayLike, size: Size = None) -> ndarray:
        """`f` with such a numerator."""
        return self._from_table("noncentral_f", size, dfnum, dfden, nonc)

    def pareto(self, a: ArrayLike, size: Size = None) -> ndarray:
        """Lomax's distribution, which is Pareto's less 1."""
        return self._from_table("pareto", size, a)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """The events in a time in which `lam` are expected."""
        return self._from_table("poisson", size, lam)

    def power(self, a: ArrayLike, size: Size = None) -> ndarray:
        """From 0 to 1, with a density that goes as `x**(a - 1)`."""
        return self._from_table("power", size, a)

    def rayleigh(self, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """The length of a vector of two normal numbers."""
        return self._from_table("rayleigh", size, scale)

    def standard_cauchy(self, size: Size = None) -> ndarray:
        """Cauchy's distribution, with its quartiles at -1 and 1."""
        return self._from_table("standard_cauchy", size)

    def standard_t(self, df: ArrayLike, size: Size = None) -> ndarray:
        """Student's distribution."""
        return self._from_table("standard_t", size, df)

    def triangular(self, left: ArrayLike, mode: ArrayLike, right: ArrayLike, size: Size = None) -> ndarray:
        """With a density that rises in a line from `left` to `mode`, and falls to `right`."""
        return self._from_table("triangular", size, left, mode, right)

    def vonmises(self, mu: ArrayLike, kappa: ArrayLike, size: Size = None) -> ndarray:
        """An angle from -pi to pi, which `kappa` concentrates around `mu`."""
        return self._from_table("vonmises", size, mu, kappa)

    def wald(self, mean: ArrayLike, scale: ArrayLike, size: Size = None) -> ndarray:
        """The inverse Gaussian distribution."""
        return self._from_table("wald", size, mean, scale)

    def weibull(self, a: ArrayLike, size: Size = None) -> ndarray:
        """An exponential number to the power `1 / a`."""
        return self._from_table("weibull", size, a)

    def zipf(self, a: ArrayLike, size: Size = None) -> ndarray:
        """From 1 on, with probabilities that go as `k**-a`."""
        return self._from_table("zipf", size, a)

    # These give vectors, along an axis after those of `size`. Checking their parameters waits for them.

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> ndarray:
        """Shares that add up to 1, with a density that goes as the product of `x**(alpha - 1)`."""
        return self._draw(_core.random_dirichlet, alpha, _extents(size))

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Size = None) -> ndarray:
        """How often each outcome occurs in `n` trials. The last takes the probability that the others leave."""
        return self._draw(_core.random_multinomial, n, pvals, _extents(size))

    def multivariate_hypergeometric(
        self, colors: ArrayLike, nsample: int, size: Size = None, method: str = "marginals"
    ) -> ndarray:
        """How many of each colour are among `nsample` items that are drawn without replacement."""
        return self._draw(_core.random_multivariate_hypergeometric, colors, nsample, _extents(size))

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> ndarray:
        """Normal with this mean and covariance, by its eigenvectors, whichever method is named."""
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f'multivariate_normal: check_valid is "warn", "raise" or "ignore", not {check_valid!r}')
        try:
            return self._draw(
                _core.random_multivariate_normal, mean, cov, _extents(size), None if check_valid == "ignore" else tol
            )
        except np.linalg.LinAlgError as failure:
            if check_valid != "warn":
                raise
            warnings.warn(str(failure), RuntimeWarning, stacklevel=2)
        return self.multivariate_normal(mean, cov, size, "ignore")

    def bytes(self, length: int) -> builtins.bytes:
        """Waits, and gives so many random bytes."""
        return self.integers(256, size=length, dtype=np.uint8).tobytes()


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


def _extents(size: Size, out: ndarray | None = None) -> ShapeLike:
    return size if size is not None else () if out is None else out.shape


def _into(out: ndarray | None, drawn: ndarray) -> ndarray:
    if out is not None and out.dtype != drawn.dtype:
        raise TypeError(f"`out` holds {out.dtype}, and the draw is of {drawn.dtype}; give that as dtype")
    return delivered(drawn, out)
