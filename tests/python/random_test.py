"""Random numbers in forked workers, and between arrays of bounds."""

import subprocess
import sys

import lazy_array as xp
import numpy as np
import pytest

WORKERS = """
import multiprocessing
import lazy_array as xp

def draw(_):
    return float(xp.random.rand())

{}
with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    print(len(set(pool.map(draw, range(3), 1))))
"""


@pytest.mark.parametrize(("prelude", "distinct"), [("", 3), ("xp.random.seed(1)", 1)])
def test_forked_workers_draw_alike_only_after_a_seed(prelude, distinct):
    done = subprocess.run([sys.executable, "-c", WORKERS.format(prelude)], capture_output=True, text=True, check=True)
    assert int(done.stdout) == distinct


def test_integers_between_arrays_cover_each_range_and_no_more():
    drawn = np.asarray(xp.random.default_rng(1).integers([-128, 0, 125], [-126, 1, 128], (200, 3), "int8"))
    assert [sorted(set(column)) for column in drawn.T.tolist()] == [[-128, -127], [0], [125, 126, 127]]


@pytest.mark.parametrize("name", ["normal", "uniform", "exponential"])
def test_a_negative_spread_on_the_device_raises_when_the_draw_is_read(name):
    def draw(module):
        before = [] if name == "exponential" else [0.0]
        return getattr(module.random.default_rng(0), name)(*before, module.asarray([1.0, -1.0])).tolist()

    for module in np, xp:
        with pytest.raises(ValueError, match="scale|high"):
            draw(module)


def test_shuffling_a_list_reorders_it():
    items = list("abcdefgh")
    xp.random.default_rng(1).shuffle(items)
    assert items != sorted(items) == list("abcdefgh")


def test_no_integers_are_drawn_without_a_look_at_the_bounds():
    assert xp.random.randint([0, 1, 2], size=(0, 3)).shape == (0, 3)
