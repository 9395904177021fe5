"""Tiny work: elements, and arrays of a few numbers. No device can help; it must not hurt."""

from types import ModuleType

import numpy

from .table import Array, Results, program


@program((40, 150, 150), lambda r, n: [(4 * r(n)).astype(int), (4 * r(n)).astype(int)])
def edit_distance(np: ModuleType, a: Array, b: Array) -> Results:
    d = np.zeros((len(a) + 1, len(b) + 1), np.int64)
    d[:, 0], d[0, :] = np.arange(len(a) + 1), np.arange(len(b) + 1)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            d[i, j] = d[i - 1, j - 1] if a[i - 1] == b[j - 1] else 1 + min(d[i - 1, j], d[i, j - 1], d[i - 1, j - 1])
    return (d,)


@program((200, 2000, 2000), lambda r, n: [numpy.array([1.0, 0, 0, 0, 1.1, 0.1]), n])
def orbit(np: ModuleType, y: Array, steps: int) -> Results:
    def slope(y: Array) -> Array:
        return np.concatenate([y[3:], -y[:3] / np.linalg.norm(y[:3]) ** 3])

    for _ in range(steps):
        a = slope(y)
        b = slope(y + 0.005 * a)
        c = slope(y + 0.005 * b)
        y = y + 0.01 / 6 * (a + 2 * b + 2 * c + slope(y + 0.01 * c))
    return (y,)


@program((100, 1000, 1000), lambda r, n: [r(n, 2)])
def kalman(np: ModuleType, seen: Array) -> Results:
    move, look, x, p = np.eye(4) + 0.1 * np.eye(4, k=2), np.eye(2, 4), np.zeros(4), np.eye(4)
    track = np.empty((len(seen), 4))
    for t, z in enumerate(seen):
        x, p = move @ x, move @ p @ move.T + 0.01 * np.eye(4)
        gain = p @ look.T @ np.linalg.inv(look @ p @ look.T + np.eye(2))
        x, p = x + gain @ (z - look @ x), p - gain @ look @ p
        track[t] = x
    return (track,)
