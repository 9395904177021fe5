"""Ports to Numba: explicit loops, fused by hand, and parallel wherever the rounds are long enough to gain."""

import numpy as np
from numba import njit, prange
from programs.table import Array, Results

single = np.float32


@njit(parallel=True)
def wave(speed: Array) -> Results:
    n = len(speed)
    u, old, trace = np.zeros_like(speed), np.zeros_like(speed), np.zeros((200, n), speed.dtype)
    for t in range(200):
        for i in prange(1, n - 1):
            for j in range(1, n - 1):
                curve = u[i + 1, j] + u[i - 1, j] + u[i, j + 1] + u[i, j - 1] - single(4) * u[i, j]
                old[i, j] = single(2) * u[i, j] - old[i, j] + speed[i, j] * curve
        for k in range(n):
            old[0, k], old[n - 1, k] = u[1, k], u[n - 2, k]
        for k in range(n):
            old[k, 0], old[k, n - 1] = u[k, 1], u[k, n - 2]
        old[n // 2, n // 2] += single(1 / (1 + (t - 20) ** 2))
        for k in range(n):
            trace[t, k] = old[n // 2 - 9, k]
        old, u = u, old
    return u, trace


@njit(parallel=True)
def shallow_water(h: Array) -> Results:
    n = len(h)
    u, v, new = np.zeros_like(h), np.zeros_like(h), np.empty_like(h)
    for _ in range(100):
        for i in prange(n):
            for j in range(1, n - 1):
                u[i, j] -= 0.1 * (h[i, j + 1] - h[i, j - 1]) - 0.01 * v[i, j]
            if 0 < i < n - 1:
                for j in range(n):
                    v[i, j] -= 0.1 * (h[i + 1, j] - h[i - 1, j]) + 0.01 * u[i, j]
        for i in prange(1, n - 1):
            for j in range(1, n - 1):
                east = h[i, j + 1] * u[i, j + 1] - h[i, j - 1] * u[i, j - 1]
                new[i, j] = h[i, j] - 0.1 * (east + h[i + 1, j] * v[i + 1, j] - h[i - 1, j] * v[i - 1, j])
            new[i, 0], new[i, n - 1] = new[i, 1], new[i, n - 2]
        for j in range(n):
            new[0, j], new[n - 1, j] = new[1, j], new[n - 2, j]
        h, new = new, h
    return h, u, v


DOWN, RIGHT = (0, 0, 1, 0, -1, 1, 1, -1, -1), (0, 1, 0, -1, 0, 1, -1, -1, 1)
WEIGHTS = tuple(map(single, [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4))
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)


@njit(parallel=True, error_model="numpy")
def lattice_boltzmann(f: Array, solid: Array) -> Results:
    rows, columns = solid.shape
    new = np.empty_like(f)
    for _ in range(40):
        for i in prange(rows):
            # A row at a time, so that every inner loop is vectorised.
            moved, sums = np.empty((9, columns), single), np.zeros((3, columns), single)
            for k in range(9):
                source, shift = f[k, (np.int64(i) - DOWN[k]) % rows], RIGHT[k]
                inner, shifted = moved[k, 1:-1], source[1 - shift : columns - 1 - shift]
                for j in range(columns - 2):
                    inner[j] = shifted[j]
                moved[k, 0], moved[k, -1] = source[-shift], source[(-1 - shift) % columns]
                for j in range(columns):
                    sums[0, j] += moved[k, j]
                    sums[1, j] += single(DOWN[k]) * moved[k, j]
                    sums[2, j] += single(RIGHT[k]) * moved[k, j]
            for j in range(columns):
                sums[1, j] /= sums[0, j]
                sums[2, j] /= sums[0, j]
            for k in range(9):
                y, x, weight, bounced = single(DOWN[k]), single(RIGHT[k]), WEIGHTS[k], moved[OPPOSITE[k]]
                for j in range(columns):
                    uy, ux = sums[1, j], sums[2, j]
                    along = y * uy + x * ux
                    shape = single(1) + (single(3) + single(4.5) * along) * along - single(1.5) * (ux * ux + uy * uy)
                    relaxed = moved[k, j] + single(1.2) * (weight * sums[0, j] * shape - moved[k, j])
                    new[k, i, j] = bounced[j] if solid[i, j] else relaxed
        f, new = new, f
    return (f,)


@njit(inline="always")
def react(u: Array, v: Array, new_u: Array, new_v: Array, rows: Array, columns: Array) -> None:
    (up, i, down), (left, j, right) = rows, columns
    a, b = u[i, j], v[i, j]
    reaction = a * b * b
    curve_u = u[down, j] + u[up, j] + u[i, right] + u[i, left] - single(4) * a
    curve_v = v[down, j] + v[up, j] + v[i, right] + v[i, left] - single(4) * b
    new_u[i, j] = a + (single(0.16) * curve_u - reaction + single(0.035) * (single(1) - a))
    new_v[i, j] = b + (single(0.08) * curve_v + reaction - single(0.1) * b)


@njit(parallel=True)
def gray_scott(u: Array, v: Array) -> Results:
    n = len(u)
    new_u, new_v = np.empty_like(u), np.empty_like(v)
    for _ in range(200):
        for row in prange(n):
            i = np.int64(row)
            rows = (i - 1) % n, i, (i + 1) % n
            react(u, v, new_u, new_v, rows, (n - 1, 0, 1))
            for j in range(n - 2):
                react(u, v, new_u, new_v, rows, (j, j + 1, j + 2))
            react(u, v, new_u, new_v, rows, (n - 2, n - 1, 0))
        u, v, new_u, new_v = new_u, new_v, u, v
    return u, v


@njit(parallel=True)
def smooth(u: Array, f: Array) -> None:
    n = len(u) - 1
    for colour in range(2):
        for row in prange(1, n):
            i = np.int64(row)
            for j in range(2 - (i + colour) % 2, n, 2):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] + f[i, j])


@njit(parallel=True)
def coarse_residual(u: Array, f: Array) -> Array:
    m = len(u) // 2
    coarse = np.zeros((m + 1, m + 1))
    for row in prange(1, m):
        i = 2 * np.int64(row)
        for j in range(2, 2 * m, 2):
            coarse[row, j // 2] = 2 * (f[i, j] + u[i + 1, j] + u[i - 1, j] + u[i, j + 1] + u[i, j - 1] - 4 * u[i, j])
    return coarse


@njit(parallel=True)
def add_interpolated(u: Array, error: Array) -> None:
    for row in prange(len(u)):
        above, below = error[np.int64(row) // 2], error[(np.int64(row) + 1) // 2]
        for j in range(len(error) - 1):
            u[row, 2 * j] += 0.5 * (above[j] + below[j])
            u[row, 2 * j + 1] += 0.25 * (above[j] + below[j] + above[j + 1] + below[j + 1])


def multigrid(rhs: Array) -> Results:
    def cycle(u: Array, f: Array) -> Array:
        smooth(u, f)
        if len(u) > 5:
            coarse = coarse_residual(u, f)
            add_interpolated(u, cycle(np.zeros_like(coarse), coarse))
        smooth(u, f)
        return u

    u = np.zeros_like(rhs)
    for _ in range(10):
        cycle(u, rhs)
    return (u,)


@njit(parallel=True, fastmath={"reassoc"})
def conjugate_gradients(b: Array) -> Results:
    n = len(b)
    x, r, q, p = np.zeros_like(b), b.copy(), np.empty_like(b), np.zeros((n + 2, n + 2, n + 2))
    p[1:-1, 1:-1, 1:-1] = b
    size = np.sum(b * b)
    for _ in range(50):
        curvature, left = 0.0, 0.0
        for i in prange(n):
            for j in range(n):
                for k in range(n):
                    around = p[i, j + 1, k + 1] + p[i + 2, j + 1, k + 1] + p[i + 1, j, k + 1] + p[i + 1, j + 2, k + 1]
                    q[i, j, k] = 6.01 * p[i + 1, j + 1, k + 1] - around - p[i + 1, j + 1, k] - p[i + 1, j + 1, k + 2]
                    curvature += p[i + 1, j + 1, k + 1] * q[i, j, k]
        step = size / curvature
        for i in prange(n):
            for j in range(n):
                for k in range(n):
                    x[i, j, k] += step * p[i + 1, j + 1, k + 1]
                    r[i, j, k] -= step * q[i, j, k]
                    left += r[i, j, k] * r[i, j, k]
        if left < 1e-20:
            break
        kept, size = left / size, left
        for i in prange(n):
            for j in range(n):
                for k in range(n):
                    p[i + 1, j + 1, k + 1] = r[i, j, k] + kept * p[i + 1, j + 1, k + 1]
    return (x,)


@njit(error_model="numpy")
def tridiagonal(lower: Array, diagonal: Array, upper: Array, x: Array) -> Results:
    rows, columns = x.shape
    for k in range(1, rows):
        for j in range(columns):
            w = lower[k, j] / diagonal[k - 1, j]
            diagonal[k, j] -= w * upper[k - 1, j]
            x[k, j] -= w * x[k - 1, j]
    x[-1] /= diagonal[-1]
    for k in range(rows - 2, -1, -1):
        for j in range(columns):
            x[k, j] = (x[k, j] - upper[k, j] * x[k + 1, j]) / diagonal[k, j]
    return (x,)


@njit(error_model="numpy")
def elimination(a: Array) -> Results:
    n = len(a)
    for k in range(n):
        pivot = k + np.argmax(np.abs(a[k:, k]))
        row = a[pivot] / a[pivot, k]
        a[pivot] = a[k]
        a[k] = row
        tail = row[k:]
        for i in range(k + 1, n):
            factor, target = a[i, k], a[i, k:]
            for j in range(len(tail)):
                target[j] -= factor * tail[j]
    x = np.zeros(n)
    for k in range(n - 1, -1, -1):
        x[k] = a[k, n] - np.sum(a[k, k + 1 : n] * x[k + 1 :])
    return (x,)


@njit
def viterbi(transition: Array, emission: Array) -> Results:
    steps, states = emission.shape
    score, came_from = emission[0].copy(), np.zeros(emission.shape, np.int64)
    for t in range(1, steps):
        best, origin = score[0] + transition[0], came_from[t]
        for i in range(1, states):
            for j in range(states):
                option = score[i] + transition[i, j]
                origin[j] = i if option > best[j] else origin[j]
                best[j] = max(option, best[j])
        score = best + emission[t]
    path = np.zeros(steps, np.int64)
    path[-1] = score.argmax()
    for t in range(steps - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return score, path
