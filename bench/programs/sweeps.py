"""Sweeps: each row or column needs the one before it."""

from types import ModuleType

import numpy

from .table import Array, Results, program


@program((100, 2000, 4000), lambda r, n: [r(n, n), 3 + r(n, n), r(n, n), r(n, n)])
def tridiagonal(np: ModuleType, lower: Array, diagonal: Array, upper: Array, x: Array) -> Results:
    for k in range(1, len(x)):
        w = lower[k] / diagonal[k - 1]
        diagonal[k] -= w * upper[k - 1]
        x[k] -= w * x[k - 1]
    x[-1] /= diagonal[-1]
    for k in range(len(x) - 2, -1, -1):
        x[k] = (x[k] - upper[k] * x[k + 1]) / diagonal[k]
    return (x,)


@program((60, 700, 2000), lambda r, n: [r(n, n + 1)])
def elimination(np: ModuleType, a: Array) -> Results:
    n = len(a)
    for k in range(n):
        pivot = k + np.argmax(np.abs(a[k:, k]))
        row = a[pivot].copy()
        a[pivot] = a[k]
        a[k] = row / row[k]
        a[k + 1 :, k:] -= np.outer(a[k + 1 :, k], a[k, k:])
    x = np.zeros(n)
    for k in range(n - 1, -1, -1):
        x[k] = a[k, n] - a[k, k + 1 : n] @ x[k + 1 :]
    return (x,)


@program((8, 256, 2048), lambda r, n: [numpy.log(r(n, n)), numpy.log(r(1000, n))])
def viterbi(np: ModuleType, transition: Array, emission: Array) -> Results:
    score, came_from = emission[0], np.zeros(emission.shape, np.int64)
    for t in range(1, len(emission)):
        options = score[:, None] + transition
        came_from[t] = options.argmax(axis=0)
        score = options.max(axis=0) + emission[t]
    path = np.zeros(len(emission), np.int64)
    path[-1] = score.argmax()
    for t in range(len(emission) - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return score, path
