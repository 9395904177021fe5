"""NumPy's numerical recipes, written as expressions, so that they fuse."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_tuple

import lazy_array as xp

from ._typing import ArrayLike, Axes

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["convolve", "corrcoef", "cov", "gradient", "interp", "polyval", "trapezoid"]


def _slope(values: ndarray, spacing: float, axis: int) -> ndarray:
    f = xp.moveaxis(values, axis, 0)
    if len(f) < 2 or xp.ndim(spacing) > 0:
        raise ValueError("gradient: each axis needs two elements or more, and one number for its spacing")
    parts = (f[1:2] - f[:1]) / spacing, (f[2:] - f[:-2]) / (2 * spacing), (f[-1:] - f[-2:-1]) / spacing
    return xp.moveaxis(xp.concatenate(parts), 0, axis)


def gradient(f: ArrayLike, *spacings: float, axis: Axes = None) -> Any:
    """Central differences, one-sided at the ends, along even axes: an array for one axis, else a tuple."""
    values = xp.asarray(f) * 1.0
    axes = range(values.ndim) if axis is None else normalize_axis_tuple(axis, values.ndim, "gradient")
    steps = spacings if len(spacings) > 1 else (spacings or (1.0,)) * len(axes)
    slopes = tuple(_slope(values, step, each) for step, each in zip(steps, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1) -> ndarray:
    """The integral along an axis by the trapezoidal rule."""
    heights = xp.moveaxis(y, axis, -1)
    widths = dx if x is None else xp.diff(x if xp.ndim(x) == 1 else xp.moveaxis(x, axis, -1))
    return xp.sum(widths * (heights[..., 1:] + heights[..., :-1]) / 2.0, -1)


def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: float | None = None, right: float | None = None
) -> ndarray:
    """Linear interpolation between the values `fp` at the rising knots `xp`; outside them, the values at the ends."""
    # NumPy's name for the knots hides this package here.
    return _interpolated(x, xp, fp, left, right)


def _interpolated(x: ArrayLike, knots: ArrayLike, fp: ArrayLike, left: float | None, right: float | None) -> ndarray:
    at, places, values = xp.asarray(x, float), xp.asarray(knots, float), xp.asarray(fp)
    if places.ndim != 1 or places.shape != values.shape or places.size == 0:
        raise ValueError(f"interp: knots of shape {places.shape} and values of shape {values.shape} are no curve")
    values = values.astype(xp.result_type(values, float))
    low = xp.maximum(xp.searchsorted(places, at, "right") - 1, 0)
    high = xp.minimum(low + 1, len(places) - 1)
    between = (values[high] - values[low]) / (places[high] - places[low]) * (at - places[low]) + values[low]
    ends = values[0] if left is None else left, values[-1] if right is None else right
    return xp.select([at < places[0], at > places[-1], at == places[low]], [*ends, values[low]], between)


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with these coefficients, the highest power's first, at each `x`."""
    total = xp.zeros_like(x)
    for coefficient in xp.asarray(p):
        total = total * x + coefficient
    return total


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The convolution of two vectors, as a direct sum. The modes are "full", "same" and "valid"."""
    signal, taps = sorted((xp.atleast_1d(a), xp.atleast_1d(v)), key=len, reverse=True)
    count = len(taps)
    borders = {"full": (count - 1, count - 1), "same": (count // 2, (count - 1) // 2), "valid": (0, 0)}
    if mode not in borders or signal.ndim > 1 or taps.ndim > 1 or count == 0:
        raise ValueError(f"convolve: not defined for shapes {signal.shape} and {taps.shape} in mode {mode!r}")
    return xp.dot(xp.sliding_window_view(xp.pad(signal, borders[mode]), count), taps[::-1])


def cov(m: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, ddof: int = 1) -> ndarray:
    """The covariances of variables, each a row of observations, or a column unless `rowvar` is set."""
    rows = xp.vstack([each if rowvar else xp.transpose(each) for each in (m, y) if each is not None])
    rows = rows.astype(xp.result_type(rows, float))
    centred = rows - rows.mean(1, keepdims=True)
    return xp.squeeze(centred @ centred.T.conj() / max(rows.shape[1] - ddof, 0))


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> ndarray:
    """Pearson's correlation coefficients of real variables, which are given as for `cov`."""
    covariances = xp.atleast_2d(cov(x, y, rowvar))
    spreads = xp.sqrt(xp.diagonal(covariances))
    return xp.squeeze(xp.clip(covariances / spreads[:, None] / spreads, -1, 1))
