"""The benchmark's workloads for any NumPy-like namespace, as a user of that library would write them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Array = Any
Namespace = Any

WIDTH = 4096


@dataclass(frozen=True)
class Workload:
    inputs: tuple[str, ...]
    run: Callable[..., Any]


def is_torch(xp: Namespace) -> bool:
    return bool(xp.__name__ == "torch")


def along(xp: Namespace, reduction: str, values: Array, axis: int) -> Array:
    """A reduction that keeps its axis."""
    if is_torch(xp):
        return getattr(xp, "amax" if reduction == "max" else reduction)(values, axis, True)
    return getattr(xp, reduction)(values, axis=axis, keepdims=True)


def normal_cdf(xp: Namespace, d: Array) -> Array:
    u = 1 / (1 + 0.2316419 * abs(d))
    series = u * 1.330274429
    for coefficient in (-1.821255978, 1.781477937, -0.356563782, 0.31938153):
        series = u * (coefficient + series)
    tail = 0.3989422804 * xp.exp(-0.5 * d * d) * series
    return xp.where(d > 0, 1 - tail, tail)


def option_prices(xp: Namespace, spot: Array, strike: Array, years: Array) -> tuple[Array, Array]:
    spread = 0.3 * xp.sqrt(years)
    d = (xp.log(spot / strike) + 0.065 * years) / spread
    upper = normal_cdf(xp, d)
    lower = normal_cdf(xp, d - spread)
    discounted = strike * xp.exp(-0.02 * years)
    return spot * upper - discounted * lower, discounted * (1 - lower) - spot * (1 - upper)


def great_circle(xp: Namespace, latitude: Array, longitude: Array, to_latitude: Array, to_longitude: Array) -> Array:
    north = xp.sin((to_latitude - latitude) / 2)
    east = xp.sin((to_longitude - longitude) / 2)
    h = north * north + xp.cos(latitude) * xp.cos(to_latitude) * (east * east)
    return 2 * xp.arctan2(xp.sqrt(h), xp.sqrt(1 - h))


def softmax(xp: Namespace, matrix: Array) -> Array:
    weights = xp.exp(matrix - along(xp, "max", matrix, 1))
    return weights / along(xp, "sum", weights, 1)


def layer_norm(xp: Namespace, matrix: Array) -> Array:
    centred = matrix - along(xp, "mean", matrix, 1)
    return centred / xp.sqrt(along(xp, "mean", centred * centred, 1) + 1e-5)


def stencil(_: Namespace, grid: Array) -> Array:
    inner = slice(1, -1)
    return 0.2 * (grid[inner, inner] + grid[:-2, inner] + grid[2:, inner] + grid[inner, :-2] + grid[inner, 2:])


def nearest_centre(xp: Namespace, points: Array, centres: Array) -> Array:
    gaps = points[:, None] - centres[None]
    return xp.argmin((gaps**2).sum(2), 1)


def histogram(xp: Namespace, x: Array) -> Array:
    return xp.histc(x * x, 256, 0, 1.25) if is_torch(xp) else xp.histogram(x * x, 256, (0, 1.25))[0]


WORKLOADS = {
    "copy": Workload(("vector",), lambda _, x: x + 1),
    "triad": Workload(("vector",) * 2, lambda _, x, y: 2.5 * x + y),
    "gelu": Workload(("vector",), lambda xp, x: 0.5 * x * (1 + xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))),
    "black_scholes": Workload(("vector",) * 3, option_prices),
    "haversine_f64": Workload(("doubles",) * 4, great_circle),
    "rmse": Workload(("vector",) * 2, lambda xp, x, y: xp.sqrt(xp.mean(xp.square(x - y)))),
    "four_stats": Workload(("vector",), lambda _, x: (x.min(), x.max(), x.mean(), x.var())),
    "softmax": Workload(("matrix",), softmax),
    "layer_norm": Workload(("matrix",), layer_norm),
    "column_norms": Workload(("matrix",), lambda xp, m: xp.sqrt(along(xp, "sum", m * m, 0))),
    "stencil": Workload(("matrix",), stencil),
    "transposed_add": Workload(("matrix",) * 2, lambda _, m, other: m.reshape(WIDTH, -1) + other.T),
    "nearest_centre": Workload(("points", "centres"), nearest_centre),
    "cumsum": Workload(("vector",) * 2, lambda xp, x, y: xp.cumsum(x * y, 0)),
    "select": Workload(("vector",), lambda _, x: x[x > 0.6]),
    "histogram": Workload(("vector",), histogram),
    "sort": Workload(("vector",), lambda xp, x: xp.sort(x).values if is_torch(xp) else xp.sort(x)),
    "small": Workload(("short",) * 3, lambda xp, x, y, z: xp.sum(xp.exp(x) * y + z * 2)),
}


def shaped(kind: str, vector: Array) -> Array:
    """One kind of input, made from a NumPy vector of float32."""
    match kind:
        case "doubles":
            return vector[: vector.size // 2].astype("float64")
        case "matrix":
            return vector.reshape(-1, WIDTH)
        case "points":
            return vector[: vector.size // 8].reshape(-1, 4)
        case "centres":
            return vector[:128].reshape(32, 4)
        case "short":
            return vector[:1024]
    return vector
