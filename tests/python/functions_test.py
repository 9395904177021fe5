"""NumPy's spellings and methods, the table of ops, and the benchmark's workloads."""

import inspect
import pickle
import re
import sys
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

SOURCE = Path(__file__).parents[2]
sys.path.append(str(SOURCE / "bench"))
from peer_workloads import WORKLOADS, shaped  # noqa: E402

INPUTS = {
    "m": np.random.default_rng(0).normal(0, 3, (3, 4)),
    "v": np.array([3.0, np.nan, -1.0, np.inf]),
    "k": np.array([3, 1, 3, 0]),
}
# Each line is evaluated at once, so that it shares kernels.
LINES = [
    "np.rot90(m, 3), np.dstack([m, m]), np.hsplit(m, 2)[1], np.mgrid[:2, 0:1:3j], np.ogrid[:2, 1:5:2][1], m.flat[5]",
    "m[np.ix_([2, 0], k)], np.delete(k, 1), np.triu_indices(3, 1)[1], np.lexsort((-np.arange(4), k))",
    "np.select([m > 1, m > 0], [m, 7]), np.sinc(m * k), np.polyval(k, m), np.interp(m, [-2, 0, 3], [5, 1, 2], right=9)",
    "*np.gradient(m, 2, 0.5), np.trapezoid(m, k), np.convolve(k[:2], m[0], 'same'), np.corrcoef(m), np.cov(k, m[0])",
    "np.einsum('ij,kj', m, m), np.einsum('...i,i->...', m, k), np.einsum('ii', m[:, 1:]), np.inner(m, k)",
    "np.arctan2(m, 2), np.round(m, 1), np.deg2rad(m), np.fabs(m), m.clip(-1, 1), *divmod(m, 2), np.isclose(m, 1, 2)",
    "np.nan_to_num(v), np.isposinf(v), np.rint(k), np.round(k * 7, -1), np.add(k, k, dtype='f4'), k < 2**70, v + 2**70",
    "np.add.outer(k, k), np.diag(k[:3], 1), np.identity(4), np.fromfunction(lambda i, j: i - j, (4, 4))",
    "np.add.reduce(m), np.maximum.reduce(m), np.average(m, 0, [1, 2, 3]), np.ptp(m, 0), m.std(0, ddof=1)",
    "np.bitwise_or.reduce(k), np.nanmax(v), m.trace(), np.maximum.accumulate(k)",
    "np.diff(k, prepend=0), np.append(k[1:], 5), np.column_stack([k, k])[:, 1], np.logspace(0, 1, 4)",
    "m.reshape((2, 6), order='F'), np.pad(m, ((0, 1), (2, 0)), 'edge'), np.argwhere(k), np.expand_dims(k, (0, 2))",
    "np.cumulative_sum(k, include_initial=True), np.percentile(m, [25, 50]), np.digitize(m, [2, 0, -2])",
    "*np.unique(v[[1, 0, 1]], True, True, True), *np.histogram(m, 3, (-3, 3), density=True)",
    "m @ m.T, np.tensordot(m, m, 2), np.vecdot(m, m), (m + 1j).imag, np.angle(m + 1j)",
]


@pytest.mark.parametrize("line", LINES)
def test_numpys_spellings_give_numpys_results(line):
    def program(namespace):
        return eval(f"[{line}]", {"np": namespace, **{name: namespace.array(value) for name, value in INPUTS.items()}})

    assert_program_agrees(program, rtol=1e-13)


def test_out_where_and_at_write_to_the_array():
    def program(np):
        m, k = np.array(INPUTS["m"]), np.array(INPUTS["k"])
        row = m[0]
        assert np.multiply(m[1], 2, out=row, where=k > 0) is row
        np.max(m, 0, out=m[2])
        np.add.at(k, [0, 0, 2], 5)
        k.sort()
        m.T.flat[1] = 8
        np.fill_diagonal(m, -1)
        return m, k

    assert_program_agrees(program)


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_workload_runs_unchanged(name):
    workload = WORKLOADS[name]
    noise = np.random.default_rng(1).random((4, 1 << 14), np.float32) + np.float32(0.1)
    inputs = [shaped(kind, row) for kind, row in zip(workload.inputs, noise, strict=False)]
    assert_same(workload.run(xp, *map(xp.asarray, inputs)), workload.run(np, *inputs), rtol=1e-4, atol=1e-5)


def test_an_expression_is_one_kernel_and_explain_runs_nothing():
    m = xp.asarray(INPUTS["m"])
    before = xp.stats().kernels_launched
    error = xp.sqrt(xp.mean((m - 1) ** 2))
    assert "sqrt(" in xp.explain(error, source=True)
    assert xp.stats().kernels_launched == before and not error.is_evaluated
    assert float(error) == pytest.approx(np.sqrt(np.mean((INPUTS["m"] - 1) ** 2)))
    assert xp.stats().kernels_launched == before + 1


def test_draws_repeat_under_a_seed_and_have_their_distribution():
    first, second = xp.random.default_rng(5), xp.random.default_rng(5)
    whole = np.asarray(first.normal(3, 2, 20000))
    assert np.array_equal(whole, np.concatenate([np.asarray(second.normal(3, 2, 10000)) for _ in range(2)]))
    assert (whole.mean(), whole.std()) == pytest.approx((3, 2), abs=0.06)
    assert sorted(order := first.permutation(50).tolist()) == list(range(50)) != order
    shares = np.bincount(np.asarray(first.choice(3, 20000, p=[0.2, 0, 0.8]))) / 20000
    assert shares == pytest.approx([0.2, 0, 0.8], abs=0.015)
    xp.random.seed(5)
    assert np.array_equal(np.asarray(xp.random.normal(3, 2, 20000)), whole)


def test_an_op_is_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(xp.arctan2)) is xp.atan2


def test_every_public_function_has_a_docstring():
    names = {space: getattr(space, "__all__", dir(space)) for space in (xp, xp.random, xp.linalg, xp.fft, xp.ndarray)}
    public = [getattr(space, name) for space in names for name in names[space] if name[0] != "_"]
    ours = [each for each in public if callable(each) and "lazy_array" in getattr(each, "__module__", "")]
    assert len(ours) > 250
    assert [each for each in ours if not inspect.getdoc(each)] == []


PAGES_WITH_PYTHON = ["python", "processes", "linear-algebra", "compiling", "host", "tutorial", "porting", "speed"]


@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{name}.md" for name in PAGES_WITH_PYTHON)],
)
def test_the_examples_run(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (SOURCE / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
