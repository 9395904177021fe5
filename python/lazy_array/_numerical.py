"""NumPy's numerical recipes, written as expressions, so that they fuse."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

import lazy_array as xp

from ._typing import ArrayLike, Axes

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["convolve", "corrcoef", "cov", "gradient", "interp", "polyval", "trapezoid"]


def _even_slopes(f: ndarray, step: Any, edge_order: int) -> list[ndarray]:
    """The slopes at the start of the last axis, inside it, and at its end."""
    inside = (f[..., 2:] - f[..., :-2]) / (2.0 * step)
    if edge_order == 1:
        return [(f[..., 1:2] - f[..., :1]) / step, inside, (f[..., -1:] - f[..., -2:-1]) / step]
    first = _weighted(f[..., :3], -1.5 / step, 2.0 / step, -0.5 / step)
    return [first, inside, _weighted(f[..., -3:], 0.5 / step, -2.0 / step, 1.5 / step)]


def _uneven_slopes(f: ndarray, steps: ndarray, edge_order: int) -> list[ndarray]:
    """The same from the parabola through each three points. `p` and `q` are the steps before and after the middle."""
    p, q = steps[:-1], steps[1:]
    inside = _weighted(f, -q / (p * (p + q)), (q - p) / (p * q), p / (q * (p + q)))
    # With even steps the middle point has no weight, even if it is not finite.
    inside = xp.where(xp.all(steps == steps[0]), (f[..., 2:] - f[..., :-2]) / (2.0 * steps[0]), inside)
    if edge_order == 1:
        return [(f[..., 1:2] - f[..., :1]) / steps[0], inside, (f[..., -1:] - f[..., -2:-1]) / steps[-1]]
    p, q = steps[0], steps[1]
    first = _weighted(f[..., :3], -(2.0 * p + q) / (p * (p + q)), (p + q) / (p * q), -p / (q * (p + q)))
    p, q = steps[-2], steps[-1]
    last = _weighted(f[..., -3:], q / (p * (p + q)), -(p + q) / (p * q), (2.0 * q + p) / (q * (p + q)))
    return [first, inside, last]


def _weighted(f: ndarray, before: ArrayLike, middle: ArrayLike, after: ArrayLike) -> ndarray:
    return f[..., :-2] * before + f[..., 1:-1] * middle + f[..., 2:] * after


def _slope(values: ndarray, spacing: ArrayLike, axis: int, edge_order: int) -> ndarray:
    f = xp.moveaxis(values, axis, -1)
    if f.shape[-1] <= edge_order:
        raise ValueError(f"gradient: axis {axis} of shape {values.shape} needs {edge_order + 1} elements or more")
    if xp.ndim(spacing) == 0:
        parts = _even_slopes(f, spacing, edge_order)
    elif xp.shape(spacing) == f.shape[-1:]:
        parts = _uneven_slopes(f, xp.diff(_as_inexact(spacing)), edge_order)
    else:
        raise ValueError(f"gradient: coordinates of shape {xp.shape(spacing)} do not match an axis of {f.shape[-1]}")
    return xp.moveaxis(xp.concatenate([xp.asarray(each, f.dtype) for each in parts], -1), -1, axis)


def _as_inexact(x: ArrayLike) -> ndarray:
    values = xp.asarray(x)
    return values.astype(float) if values.dtype.kind in "iu" else values


def gradient(f: ArrayLike, *spacings: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Any:
    """Central differences, one-sided at the ends: an array for one axis, else a tuple.

    A spacing is the step along an axis, or the coordinates along it. One step serves for all axes.
    """
    values = _as_inexact(f)
    axes = range(values.ndim) if axis is None else normalize_axis_tuple(axis, values.ndim, "gradient")
    if len(spacings) < 2 and not any(map(xp.ndim, spacings)):
        spacings = (spacings or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: {len(axes)} axes take one step or a spacing each, not {len(spacings)} spacings")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order is 1 or 2, not {edge_order}")
    slopes = tuple(_slope(values, spacing, each, edge_order) for spacing, each in zip(spacings, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1) -> ndarray:
    """The integral along an axis by the trapezoidal rule."""
    heights = xp.asarray(y)
    along = normalize_axis_index(axis, heights.ndim, "trapezoid")
    if x is None:
        widths = dx
    elif xp.ndim(x) == 1:
        widths = xp.diff(x)[(..., *[None] * (heights.ndim - 1 - along))]
    else:
        widths = xp.diff(x, axis=axis)
    before = (slice(None),) * along
    return xp.sum((heights[(*before, slice(1, None))] + heights[(*before, slice(-1))]) * widths / 2.0, axis)


def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: complex | None = None, right: complex | None = None
) -> ndarray:
    """Linear interpolation between the values `fp` at the rising knots `xp`; outside them, the values at the ends."""
    # NumPy's name for the knots hides this package here.
    return _interpolated(x, xp, fp, left, right)


def _interpolated(x: ArrayLike, knots: ArrayLike, fp: ArrayLike, left: Any, right: Any) -> ndarray:
    at, places = (xp.asarray(each).astype(float, casting="safe", copy=False) for each in (x, knots))
    values = xp.asarray(fp)
    if places.ndim != 1 or places.shape != values.shape or places.size == 0:
        raise ValueError(f"interp: knots of shape {places.shape} and values of shape {values.shape} are no curve")
    values = xp.asarray(values, xp.result_type(values, float))
    low = xp.maximum(xp.searchsorted(places, at, "right") - 1, 0)
    high = xp.minimum(low + 1, len(places) - 1)

    def between(heights: ndarray) -> ndarray:
        slope = (heights[high] - heights[low]) / (places[high] - places[low])
        from_low = slope * (at - places[low]) + heights[low]
        # An infinite end makes the line NaN as seen from that end, and from both if they are equal.
        from_high = slope * (at - places[high]) + heights[high]
        level = xp.where(xp.isnan(from_high) & (heights[low] == heights[high]), heights[low], from_high)
        return xp.where(xp.isnan(from_low), level, from_low)

    def end(given: Any, position: int) -> ndarray:
        return values[position] if given is None else xp.full((), values.dtype.type(given))

    inside = (
        xp.make_complex(between(values.real), between(values.imag)) if values.dtype.kind == "c" else between(values)
    )
    is_lost = xp.isnan(at) & (len(places) > 1)
    cases = [is_lost, at < places[0], at > places[-1], at == places[low]]
    return xp.select(cases, [math.nan, end(left, 0), end(right, -1), values[low]], inside)[()]


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with these coefficients, the highest power's first, at each `x`."""
    at = xp.asarray(x)
    total = xp.zeros_like(at)
    for coefficient in xp.asarray(p):
        total = total * at + coefficient
    return total


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The convolution of two vectors, as a direct sum. The modes are "full", "same" and "valid"."""
    signal, taps = sorted((xp.atleast_1d(a), xp.atleast_1d(v)), key=len, reverse=True)
    count = len(taps)
    borders = {"full": (count - 1, count - 1), "same": (count // 2, (count - 1) // 2), "valid": (0, 0)}
    if mode not in borders or signal.ndim > 1 or taps.ndim > 1 or count == 0:
        raise ValueError(f"convolve: not defined for shapes {signal.shape} and {taps.shape} in mode {mode!r}")

    def windows(values: ndarray) -> ndarray:
        return xp.sliding_window_view(xp.pad(values, borders[mode]), count)

    if mode == "valid" or taps.dtype.kind not in "fc":
        return xp.dot(windows(signal), taps[::-1])
    # A tap that is not finite would make NaN of the zeros outside the signal.
    return xp.vecdot(xp.where(windows(xp.ones_like(signal, bool)), taps[::-1], 0).conj(), windows(signal))


def cov(
    m: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> ndarray:
    """The covariances of variables, each a row of observations, or a column unless `rowvar` is set.

    The divisor is the count minus `ddof`, which by default is 1, or 0 with `bias`.
    """
    tables = [xp.asarray(each) for each in (m, y) if each is not None]
    if any(each.ndim > 2 for each in tables) or (ddof is not None and ddof != int(ddof)):
        raise ValueError(f"cov: not defined for shapes {[each.shape for each in tables]} and a ddof of {ddof}")
    dtype = xp.result_type(*tables, float)
    # A second table of one row is one variable either way.
    are_rows = [rowvar, rowvar or tables[-1].shape[:1] == (1,)]
    parts = [xp.atleast_2d(each if is_row else each.T) for each, is_row in zip(tables, are_rows, strict=False)]
    if len(parts[0]) == 0:
        return xp.zeros((0, 0))
    rows = xp.concatenate(parts, dtype=dtype)
    centred = rows - rows.mean(1, keepdims=True)
    degrees = rows.shape[1] - (int(not bias) if ddof is None else ddof)
    return xp.squeeze(centred @ centred.T.conj() * (1 / degrees if degrees > 0 else math.inf))


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> ndarray:
    """Pearson's correlation coefficients of variables, which are given as for `cov`."""
    covariances = cov(x, y, rowvar)
    if covariances.ndim == 0:
        return covariances / covariances
    spreads = xp.sqrt(xp.diagonal(covariances).real)
    ratios = covariances / spreads[:, None] / spreads
    if ratios.dtype.kind == "c":
        return xp.make_complex(xp.clip(ratios.real, -1, 1), xp.clip(ratios.imag, -1, 1))
    return xp.clip(ratios, -1, 1)
