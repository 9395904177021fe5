"""Loops over rows and columns, whose slices grow or shrink from one round to the next."""

from types import ModuleType

import numpy

from .table import Array, Results, program


def dominant(a: Array) -> Array:
    """Symmetric and positive definite, so that it factors without pivots."""
    return a + a.T + 2 * len(a) * numpy.eye(len(a))


@program((80, 500, 1000), lambda r, n: [dominant(r(n, n))])
def cholesky_by_dots(np: ModuleType, a: Array) -> Results:
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - np.dot(a[i, :j], a[j, :j])) / a[j, j]
        a[i, i] = np.sqrt(a[i, i] - np.dot(a[i, :i], a[i, :i]))
    return (np.tril(a),)


@program((56, 350, 700), lambda r, n: [dominant(r(n, n))])
def doolittle(np: ModuleType, a: Array) -> Results:
    for k in range(len(a)):
        for j in range(k, len(a)):
            a[k, j] -= a[k, :k] @ a[:k, j]
        for i in range(k + 1, len(a)):
            a[i, k] -= a[i, :k] @ a[:k, k]
            a[i, k] /= a[k, k]
    return (a,)


@program((200, 1200, 4000), lambda r, n: [dominant(r(n, n))])
def crout(np: ModuleType, a: Array) -> Results:
    for k in range(len(a)):
        a[k:, k] -= a[k:, :k] @ a[:k, k]
        a[k, k + 1 :] = (a[k, k + 1 :] - a[k, :k] @ a[:k, k + 1 :]) / a[k, k]
    return (a,)


@program((200, 3000, 12_000), lambda r, n: [dominant(r(n, n)), r(8, n)])
def substitution(np: ModuleType, a: Array, sides: Array) -> Results:
    n = len(a)
    for x in sides:
        for i in range(n):
            x[i] = (x[i] - a[i, :i] @ x[:i]) / a[i, i]
        for i in range(n - 1, -1, -1):
            x[i] = (x[i] - a[i, i + 1 :] @ x[i + 1 :]) / a[i, i]
    return (sides,)


@program((48, 300, 800), lambda r, n: [r(2 * n, n)])
def gram_schmidt(np: ModuleType, a: Array) -> Results:
    n = a.shape[1]
    q, r = np.zeros_like(a), np.zeros((n, n))
    for k in range(n):
        r[k, k] = np.sqrt(np.sum(a[:, k] ** 2))
        q[:, k] = a[:, k] / r[k, k]
        for j in range(k + 1, n):
            r[k, j] = q[:, k] @ a[:, j]
            a[:, j] -= r[k, j] * q[:, k]
    return q, r


@program((700, 9000, 100_000), lambda r, n: [0.5 ** numpy.arange(n + 1.0) + r(n + 1) / (10 * n)])
def levinson_durbin(np: ModuleType, correlation: Array) -> Results:
    a, error = np.zeros(len(correlation) - 1), correlation[0]
    for k in range(len(a)):
        reflection = (correlation[k + 1] - np.dot(a[:k], correlation[k:0:-1])) / error
        a[:k] -= reflection * np.flip(a[:k])
        a[k] = reflection
        error = error * (1 - reflection * reflection)
    return (a,)


@program((40, 500, 3000), lambda r, n: [r(n, n)])
def alternating_directions(np: ModuleType, u: Array) -> Results:
    n = len(u)
    v, ratio, rest = u.copy(), np.zeros_like(u), np.zeros_like(u)
    for _ in range(6):
        rest[1:-1, 0] = u[1:-1, 0]
        for j in range(1, n - 1):
            scale = 1 / (1.5 - 0.25 * ratio[1:-1, j - 1])
            ratio[1:-1, j] = 0.25 * scale
            rest[1:-1, j] = (0.5 * u[1:-1, j] + 0.25 * (u[:-2, j] + u[2:, j] + rest[1:-1, j - 1])) * scale
        for j in range(n - 2, 0, -1):
            v[1:-1, j] = rest[1:-1, j] + ratio[1:-1, j] * v[1:-1, j + 1]
        rest[0, 1:-1] = v[0, 1:-1]
        for i in range(1, n - 1):
            scale = 1 / (1.5 - 0.25 * ratio[i - 1, 1:-1])
            ratio[i, 1:-1] = 0.25 * scale
            rest[i, 1:-1] = (0.5 * v[i, 1:-1] + 0.25 * (v[i, :-2] + v[i, 2:] + rest[i - 1, 1:-1])) * scale
        for i in range(n - 2, 0, -1):
            u[i, 1:-1] = rest[i, 1:-1] + ratio[i, 1:-1] * u[i + 1, 1:-1]
    return (u,)


@program((48, 300, 800), lambda r, n: [r(n, n), r(n, n)])
def lower_gram(np: ModuleType, c: Array, a: Array) -> Results:
    for i in range(len(c)):
        c[i, : i + 1] *= 0.5
        for k in range(a.shape[1]):
            c[i, : i + 1] += 2 * a[i, k] * a[: i + 1, k]
    return (c,)


@program((100, 500, 3000), lambda r, n: [r(n + 10, n)])
def householder(np: ModuleType, a: Array) -> Results:
    for k in range(a.shape[1]):
        v = a[k:, k].copy()
        v[0] += np.copysign(np.linalg.norm(v), v[0])
        v /= np.linalg.norm(v)
        a[k:, k:] -= 2 * np.outer(v, v @ a[k:, k:])
    return (a,)
