"""The host beside the kernels: the same bits, and who runs what."""

import contextlib

import lazy_array as xp
import numpy as np
import pytest
from lazy_array import _core
from tiering import counted, tier

FLOATS = ["float32", "float64"]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, np.inf, -np.inf, np.nan, 1e-40, 1e-310, 88.8, -103.0, 709.9, 1e7, 1e30]


def results_on(use, compute, *inputs):
    with tier(use), counted() as change:
        results = compute(*map(xp.asarray, inputs))
        xp.eval(*results.values())
        found = {name: np.array(each) for name, each in results.items()}
    assert change["launches" if use == "always" else "host"] == 0
    return found


def differing(compute, *inputs):
    """The names of the results whose bits depend on the tier. A NaN's own bits do not count."""
    kernels, host = (results_on(use, compute, *inputs) for use in ("never", "always"))
    assert kernels

    def bits(values):
        return np.where(values != values, 0, values).astype(values.dtype).tobytes(), (values != values).tobytes()

    return [name for name in kernels if bits(kernels[name]) != bits(host[name])]


def samples(dtype, seed, count=4000):
    """Any bit patterns, everyday numbers, and pairs of special ones."""
    random = np.random.default_rng(seed)
    patterns = np.frombuffer(random.bytes(count * np.dtype(dtype).itemsize), dtype)
    special = np.repeat(SPECIAL, len(SPECIAL)) if seed % 2 else np.tile(SPECIAL, len(SPECIAL))
    with np.errstate(all="ignore"):
        everyday = [random.normal(size=count) * scale for scale in (1, 30)]
        return np.concatenate([patterns, *(each.astype(dtype) for each in (*everyday, special))])


def on_a_cpu():
    return not xp.current_device().is_gpu


@pytest.mark.parametrize("dtype", [*FLOATS, "int8", "uint16", "int32", "uint64"])
def test_each_op_has_the_same_bits(dtype):
    inexact = {"pow", "cbrt", "hypot", "logaddexp", "atan2", "erf", "erfc", "exp", "exp2", "expm1"}
    inexact |= {"log", "log2", "log10", "log1p"}
    inexact |= {before + name + after for name in ("sin", "cos", "tan") for before in ("", "a") for after in ("", "h")}

    def each_op(*operands):
        results = {}
        for name, arity in _core.op_table:
            if name in inexact and (not on_a_cpu() or (dtype not in FLOATS and name != "pow")):
                continue
            given = (operands[0], operands[1] & 63) if name == "pow" and dtype not in FLOATS else operands[:arity]
            with contextlib.suppress(TypeError):
                results[name] = getattr(xp, name)(*given)
        assert len(results) > 30
        return results

    assert differing(each_op, *(samples(dtype, seed) for seed in range(3))) == []


def test_casts_have_the_same_bits():
    types = ["bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "uint64", "float16", *FLOATS]
    sources = ["float16", *FLOATS, "int64", "uint64"]

    def casts(*arrays):
        return {(str(each.dtype), to): each.astype(to) for each in arrays for to in types if each.dtype != to}

    assert differing(casts, *(samples(each, 0) for each in sources)) == []


def noise(*shape, dtype="float32"):
    return np.random.default_rng(1).normal(size=shape).astype(dtype)


def softmax(x, axis):
    e = xp.exp(x - x.max(axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


ORDERED = {
    "split row in runs": (lambda x: x.sum(), noise(2_500_003)),
    "rows": (lambda x: (x * x).sum(axis=1), noise(37, 5003, dtype="float64")),
    "many short rows": (lambda x: x.sum(axis=1), noise(20_000, 13)),
    "lines": (lambda x: x[:, :7001].sum(), noise(60, 7100)),
    "split columns": (lambda x: x.sum(axis=0), noise(70_001, 33)),
    "columns of two loops": (lambda x: xp.tanh(x[:, :9]).sum(axis=(0, 1)), noise(300, 11, 700)),
    "variance": (lambda x: x.var(), noise(100_003)),
    "variance of columns": (lambda x: x.var(axis=0), noise(3001, 50)),
    "passes over rows": (lambda x: softmax(x, 1), noise(70, 1500)),
    "passes over columns": (lambda x: softmax(x, 0), noise(50, 1500)),
    "scan": (xp.cumsum, noise(4_300_001)),
    "scan of lines": (lambda x: x.cumsum(axis=1), noise(40, 2100)),
    "scan of columns": (lambda x: x.cumsum(axis=0), noise(700, 600)),
    "weights": (lambda x: xp.bincount((abs(x) * 9).astype("int32"), weights=x), noise(50_000)),
}


@pytest.mark.parametrize("name", ORDERED)
def test_on_a_cpu_the_host_adds_in_the_kernels_order(name):
    compute, values = ORDERED[name]
    with xp.device_scope(xp.find_device("cpu")):
        assert differing(lambda x: {name: compute(x)}, values) == []


def test_small_work_takes_no_kernel():
    with tier("auto"), counted() as change:
        a = xp.asarray(noise(40, 30, dtype="float64"))
        a[1:] -= a[:-1] / 2
        assert "the host runs this in place of the kernels" in xp.explain(a.sum(axis=0))
        found = [np.array(each) for each in (xp.sort(a @ a.T), a.cumsum(), a[a > 1], xp.fft.rfft(a))]
    expected = noise(40, 30, dtype="float64")
    expected[1:] -= expected[:-1] / 2
    wanted = (np.sort(expected @ expected.T), expected.cumsum(), expected[expected > 1], np.fft.rfft(expected))
    assert all(map(np.allclose, found, wanted))
    assert change["launches"] == 0 < change["host"]


def test_an_element_is_a_load_or_a_store():
    with tier("auto"), counted() as change:
        a = xp.asarray([1, 1] + [0] * 60)
        kept = a + 0
        for i in range(2, len(a)):
            a[i] = a[i - 1] + a[i - 2]
        assert a[-1] > a[-2] and int(a[61]) == 4052739537881
    assert change == {"host": 0, "plans": 0, "launches": 0}
    assert kept.tolist() == [1, 1] + [0] * 60


def test_arrays_move_between_the_tiers_without_losing_a_write():
    a, expected = None, np.arange(600.0)
    for step, use in enumerate(["auto", "never", "auto", "always", "never", "always", "auto", "never"]):
        with tier(use):
            a = xp.asarray(expected.copy()) if a is None else a
            for each in (a, expected):
                each[step::9] += each[-1]
                each[step] = -step
            assert np.array_equal(a, expected)


def test_a_bad_setting_is_refused():
    with pytest.raises(ValueError, match='"auto", "never" and "always"'):
        xp.set_host("sometimes")
