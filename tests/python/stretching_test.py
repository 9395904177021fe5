"""Loops over growing and shrinking slices, whose plans are stretched, beside NumPy.

With LAZY_ARRAY_TEST_PROGRAMS set, all the statements run as kernels.
"""

import os
import subprocess
import sys

import lazy_array as xp
import numpy as np
import pytest

SIZE = 300
# The values are integers, so that the order of a sum does not matter.
STATEMENTS = {
    "a row": "a[k, k:] = b[k, : SIZE - k] + k",
    "an outer product": "a[k + 1 :, k:] -= np.outer(a[k + 1 :, k] % 3, a[k, k:] % 5)",
    "a product of the same array": "a[k:, k] -= (a[k:, :k] * (a[:k, k] % 2)).sum(axis=1) % 7",
    "a pivot": "p = k + np.argmax(b[k:, k]); row = a[p].copy(); a[p] = a[k]; a[k] = row",
    "an array that shrinks": "b = b[1:] - b[:-1]; seen = [b]",
    "a sum down columns": "a[k, :k] = b[k:, :k].sum(axis=0)",
    "a result that is kept": "seen.append(np.array(b[:k, 3] * a[3, :k]))",
    "a gather from a part": "a[k, :k] = b[k, :k][b[0, :k] % k]",
    # The two meet once the slices are long enough, at the same offsets and between the same powers of two.
    "an overlap that only the length brings": "a[0, 100 : 100 + k // 2] = a[0, : k // 2] + 1",
}
AS_KERNELS = STATEMENTS if "LAZY_ARRAY_TEST_PROGRAMS" in os.environ else list(STATEMENTS)[-4:]


def results_of(statement, module):
    # With so many axes, the host takes a plan too.
    a, b = (
        module.array(each)[0, 0, 0] for each in np.random.default_rng(0).integers(1000, size=(2, 1, 1, 1, SIZE, SIZE))
    )
    scope = {"np": module, "SIZE": SIZE, "a": a, "b": b, "seen": []}
    exec(f"for k in range(2, SIZE - 2): {statement}", scope)
    return [np.array(each) for each in (scope["a"], *scope["seen"])]


@pytest.fixture(autouse=True)
def settings():
    yield
    xp.set_host("never")


@pytest.mark.parametrize(
    ("name", "host"), [(name, "always") for name in STATEMENTS] + [(name, "never") for name in AS_KERNELS]
)
def test_a_loop_over_changing_extents_gives_numpys_values(name, host):
    xp.set_host(host)
    for want, got in zip(results_of(STATEMENTS[name], np), results_of(STATEMENTS[name], xp), strict=True):
        assert np.array_equal(want, got)


def test_shrinking_slices_take_few_plans():
    values = np.random.default_rng(0).integers(1000, size=70_000)
    x, totals = xp.array(values), xp.zeros(3000, int)
    before = xp.stats().plans_made
    for k in range(3000):
        totals[k] = (x[23 * k :] * x[23 * k :]).sum()
    assert totals.tolist() == [(values[23 * k :] ** 2).sum() for k in range(3000)]
    assert xp.stats().plans_made - before < 200


def test_a_bad_index_is_found_against_the_current_extent():
    x, picks = xp.array(np.arange(128)), xp.array([80, 3])
    for length in range(120, 80, -1):
        assert x[:length][picks].tolist() == [80, 3]
    with pytest.raises(IndexError, match="extent 80"):
        x[:80][picks].tolist()


def test_a_sum_has_the_same_bits_whatever_sizes_came_before():
    program = """
import sys, numpy as np, lazy_array as xp
a = xp.array(np.random.default_rng(0).random((600, 600), "f4"))
sums = {k: (np.array(a[1:k, 1:k].sum(axis=1)), np.array(a[1:k, 1:k].sum(axis=0))) for k in range(int(sys.argv[1]), 501)}
print([each.tolist() for each in sums[500]])
"""
    alone, last = (subprocess.check_output([sys.executable, "-c", program, first]) for first in ("500", "450"))
    assert alone == last


def test_a_pivot_from_a_slice_needs_no_wait():
    a = xp.array(np.random.default_rng(0).random((SIZE, SIZE)))
    with xp.profile() as measured:
        for k in range(3):
            pivot = k + xp.argmax(a[k:, k])
            row = a[pivot].copy()
            a[pivot] = a[k]
            a[k] = row
        xp.eval(a)
    assert not [row for row in measured.rows() if row.kind == "wait" and "copy" in row.name]
    with pytest.raises(IndexError, match=f"extent {SIZE}"):
        np.array(a[SIZE + xp.argmax(a[1:, 0])])
