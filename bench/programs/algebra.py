"""Dense algebra: products with work before and after them, and factorisations."""

from types import ModuleType

import numpy

from .table import Array, Results, program, single


@program((64, 512, 4096), lambda r, n: single(r(2 * n, n), r(2 * n, 10), (r(n, n) - 0.5) / n, (r(n, 10) - 0.5) / n))
def training(np: ModuleType, x: Array, y: Array, w1: Array, w2: Array) -> Results:
    bias = np.zeros(len(w1), x.dtype)
    for _ in range(10):
        hidden = np.tanh(x @ w1 + bias)
        error = (hidden @ w2 - y) / len(x)
        back = error @ w2.T * (1 - hidden * hidden)
        w2 -= 0.01 * hidden.T @ error
        w1 -= 0.01 * x.T @ back
        bias -= 0.01 * back.sum(axis=0)
    return w1, w2


@program((64, 1024, 8192), lambda r, n: single(r(12, n, 64), r(12, n, 64), r(12, n, 64)))
def attention(np: ModuleType, q: Array, k: Array, v: Array) -> Results:
    position = np.arange(q.shape[1])
    score = np.where(position[:, None] >= position, q @ k.transpose(0, 2, 1) / 8, -numpy.inf)
    weight = np.exp(score - score.max(axis=-1, keepdims=True))
    return (weight / weight.sum(axis=-1, keepdims=True) @ v,)


@program((2000, 100_000, 2_000_000), lambda r, n: [r(n, 32)])
def k_means(np: ModuleType, x: Array) -> Results:
    centres = x[:64].copy()
    for _ in range(5):
        label = np.argmin((centres**2).sum(axis=1) - 2 * x @ centres.T, axis=1)
        total = np.zeros_like(centres)
        np.add.at(total, label, x)
        centres = total / np.bincount(label, minlength=64)[:, None]
    return (centres,)


@program((100, 1500, 8000), lambda r, n: [r(n, 3), r(n), r(n // 2, 3)])
def gaussian_process(np: ModuleType, x: Array, y: Array, query: Array) -> Results:
    def kernel(a: Array, b: Array) -> Array:
        return np.exp(-8 * ((a[:, None] - b[None]) ** 2).sum(axis=2))

    factor = np.linalg.cholesky(kernel(x, x) + 0.1 * np.eye(len(x)))
    across = np.linalg.solve(factor, kernel(x, query))
    return across.T @ np.linalg.solve(factor, y), 1 - (across**2).sum(axis=0)


@program((8, 40, 112), lambda r, n: [r(n, n, n, n), r(n, n)])
def change_of_basis(np: ModuleType, t: Array, c: Array) -> Results:
    return (np.einsum("pqrs,pi,qj,rk,sl->ijkl", t, c, c, c, c, optimize=True),)
