"""Results lie in memory in the order that NumPy's do, which decides whether a later `reshape` is a view."""

import itertools

import lazy_array as xp
import numpy as np
import pytest

# `a` and `b` have shape (3, 4, 5), and `square` has (2, 3, 4, 4).
CALLS = """
    a + b; a * b[0]; -a; np.add(a, b, dtype="f4"); np.where(a > b, a, b); a.clip(b, 7); np.isclose(a, b); np.sinc(a)
    np.divmod(a, b)[1]; np.round(a); np.round(a, 2); a.astype(int).round(1); np.nan_to_num(a); np.angle(a); np.conj(a)
    np.select([a > b], [a], b); np.polyval([1, 2], a); np.interp(a, [0, 1], [0, 1]); np.tril(a); np.triu(a[0])
    a.sum(0); a.max(axis=-1); a.mean(1, keepdims=True); np.var(a, (0,)); a.any(1); np.sum(a, 0, where=b > 0)
    np.nansum(a, 1); np.count_nonzero(a, 0); np.ptp(a, 2); a.argmax(0); np.median(a, 1); np.quantile(a, 0.3, 0)
    np.linalg.norm(a, axis=1); np.trapezoid(a); np.add.reduce(a, 1); np.hypot.reduce(a, 1); np.trace(square, 0, 2, 3)
    a.cumsum(1); np.cumulative_prod(a, axis=0); np.maximum.accumulate(a, 2); np.sort(a, 0); a.argsort(1)
    np.partition(a, 1); np.roll(a, 1, 1); np.roll(a, 1); np.gradient(a)[2]; np.diff(a, axis=1); np.diff(a, append=b)
    np.concatenate([a, b]); np.concatenate((a, b), axis=2); np.append(a, b, 1); np.hstack([a, b]); np.vstack([a, b])
    np.stack([a, b]); np.stack([a, b], 2); np.stack([a[0], b[0]], -1); np.dstack([a[0], b[0]]); np.array([a, b])
    np.column_stack([a[0], b[0, :, 0]]); np.vstack([a[0], b[0, 0]]); np.pad(a, 1); np.tile(a, 2); a.repeat(2, 1)
    np.delete(a, 1, 1); np.delete(a, slice(2), 2); np.delete(a, [0, 2], 1); a.take([1, 0], 1); a[:, [1, 0]]
    np.take_along_axis(a, (b > 0) * 1, 1); np.argwhere(np.ones((3, 2))); np.linspace(a[0], b[0], 3, axis=1)
    np.fft.fft(a, axis=0); np.fft.rfft2(a); np.fft.fftshift(a); square @ square; np.vecdot(a, b); np.dot(a[0], b[0].T)
    np.einsum("ijk,ijk->ki", a, b); np.einsum("ijk,ilk->lij", a, b); np.einsum("...k->...", a); np.outer(a, b)
    np.zeros_like(a); np.ones_like(a, order="A"); a.copy(); np.copy(a); a.astype("f4"); np.array(a, order="F")
    np.random.default_rng(0).permutation(a, axis=1); np.add.outer(a[0], b[1])
"""


def laid_out(np_, shape, order):
    host = np.ones([shape[axis] for axis in order])
    return np_.array(host).transpose(np.argsort(order).tolist())


def memory_order(array):
    return np.argsort([-abs(stride) for stride, extent in zip(array.strides, array.shape, strict=True) if extent > 1])


@pytest.mark.parametrize("call", [each.strip() for line in CALLS.strip().splitlines() for each in line.split(";")])
def test_a_result_has_numpys_memory_order(call):
    orders = list(itertools.permutations(range(3)))
    for first, second in itertools.product(orders, orders if "b" in call else orders[:1]):
        found = []
        for module in xp, np:
            a, b = laid_out(module, (3, 4, 5), first), laid_out(module, (3, 4, 5), second)[::-1]
            square = laid_out(module, (2, 3, 4, 4), (*first, 3))
            found.append(memory_order(eval(call, {"np": module, "a": a, "b": b, "square": square})).tolist())
        assert found[0] == found[1], f"with the axes of a in the order {first}, and those of b in {second}"
