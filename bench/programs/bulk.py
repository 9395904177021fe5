"""Bulk work: long pipelines over large arrays."""

from types import ModuleType

import numpy

from .table import Array, Results, program, single


@program((64, 1000, 8000), lambda r, n: [r(n, 3), r(n) / n])
def n_body(np: ModuleType, x: Array, mass: Array) -> Results:
    v = np.zeros_like(x)
    for _ in range(10):
        apart = x[None] - x[:, None]
        v += 0.01 * (apart * (mass * ((apart**2).sum(axis=2) + 0.01) ** -1.5)[:, :, None]).sum(axis=1)
        x += 0.01 * v
    return x, v


@program((200, 50_000, 500_000), lambda r, n: single(3.46 * (r(n, 252) - 0.5)))
def barrier_option(np: ModuleType, shocks: Array) -> Results:
    price = 100 * np.exp(np.cumsum(0.0001 + 0.0126 * shocks, axis=1))
    payoff = np.maximum(price.mean(axis=1) - 100, 0) * (price.max(axis=1) < 130)
    return payoff.mean(), payoff.std(), np.quantile(payoff, 0.95)


@program((128, 2000, 8000), lambda r, n: [(256 * r(n, n, 3)).astype(numpy.uint8)])
def edges(np: ModuleType, image: Array) -> Results:
    grey = (image * np.asarray([0.299, 0.587, 0.114], np.float32)).sum(axis=2)
    for _ in range(2):
        padded = np.pad(grey, ((0, 0), (3, 3)), mode="edge")
        blurred: Array = sum(w / 64 * padded[:, k : k + len(grey)] for k, w in enumerate([1, 6, 15, 20, 15, 6, 1]))
        grey = blurred.T
    strength = np.hypot(*np.gradient(grey))
    level = (255 * strength / strength.max()).astype(np.int32)
    rank = np.cumsum(np.bincount(level.ravel(), minlength=256)) / level.size
    return (rank.astype(np.float32)[level],)


@program((1000, 300_000, 5_000_000), lambda r, n: [(n * r(10 * n)).astype(int), (n * r(10 * n) ** 3).astype(int), n])
def page_rank(np: ModuleType, source: Array, target: Array, n: int) -> Results:
    degree, rank = np.maximum(np.bincount(source, minlength=n), 1), np.full(n, 1 / n)
    for _ in range(20):
        rank = 0.15 / n + 0.85 * np.bincount(target, weights=(rank / degree)[source], minlength=n)
    return (rank,)


@program((32, 512, 4096), lambda r, n: [r(n, n) + 1j * r(n, n)])
def split_step(np: ModuleType, psi: Array) -> Results:
    k = np.fft.fftfreq(len(psi)) ** 2
    drift = np.exp(-0.5j * (k[:, None] + k))
    for _ in range(30):
        psi = np.fft.ifft2(drift * np.fft.fft2(psi * np.exp(-0.01j * np.abs(psi) ** 2)))
    return (psi,)


@program((5000, 3_000_000, 50_000_000), lambda r, n: [(n // 50 * r(n)).astype(int) * 7, r(n)])
def group_by(np: ModuleType, key: Array, value: Array) -> Results:
    keys, group, count = np.unique(key, return_inverse=True, return_counts=True)
    mean = np.bincount(group, weights=value) / count
    spread = np.sqrt(np.bincount(group, weights=(value - mean[group]) ** 2) / count)
    return keys, spread, np.sort(value[np.abs(value - mean[group]) > 1.7 * spread[group]])
