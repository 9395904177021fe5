"""Random functions under `compile`, bit for bit beside NumPy's plain calls."""

import random

import lazy_array as xp
import numpy as np
import pytest
from compiling import counted, pair
from numpy.testing import assert_array_equal
from tiering import tier

STATEMENTS = [
    "{a}[1:-1] += dt * ({b}[2:] - {c}[:-2])",
    "{a}[1:, 1:] = {b}[:-1, :-1] * 0.5",
    "{a}[0] = {b}[-1]",
    "{a}[:, k] = {b}[:, k - 1] + dt",
    "{a}[k, 2] = {b}[1, k]",
    "{a}[...] = np.roll({b}, 1, 0) - {c} / 3",
    "{a} *= 1 - dt / 2",
    "{a}[{b} > 0] = -dt",
    "{a}[{b} > dt] = {c}[{b} > dt] * 0.5",
    "{a}[:], {b}[:] = {b}.copy(), {a}.copy()",
    "{a}[::2] -= {b}.max()",
    "{a} -= {b}.min(axis=0) * dt",
    "{a}[...] = {b}[order]",
    "{a}[order[:3]] = {b}[:3]",
    "{a}.T[1] = {b}[2]",
    "{a}[...] = np.sort({b}, axis=1)",
    "{a}[...] = np.clip({b} + t, -1, dt + 1)",
    "{a}[2:4] = weights",
    "t = {a} + {b}",
    "t = {a}[::-1]",
    "t = np.zeros_like({a}); t[1:] = {b}[:-1]",
    "t = np.where({a} > t, t, {b})",
    "row = {a}[k].copy()",
    "{a}[1] = row",
]


def drawn_function(draws, statements, module):
    lines = [draws.choice(statements).format(**{name: draws.choice("xyz") for name in "abc"}) for _ in range(12)]
    body = ["t, row = x * 2, y[0] + 1", *lines[: draws.randint(1, 12)], "return t, row, z.max()"]
    source = "def step(x, y, z, order, dt, k):\n" + "".join(f"    {line}\n" for line in body)
    names = {"np": module, "weights": module.asarray(np.linspace(0, 1, 6, dtype="f4"))}
    exec(source, names)  # noqa: S102
    return names["step"], source


def check_drawn_program(seed, statements=STATEMENTS):
    plain, source = drawn_function(random.Random(seed), statements, np)
    step = counted(drawn_function(random.Random(seed), statements, xp)[0])
    draws = random.Random(-seed)
    hosts, arrays = zip(*(pair(9, 6, seed=3 * seed + i) for i in range(3)), strict=True)
    picks = draws.choice([
        lambda x, y, z: (x[:6], y[:6], z[3:]),
        lambda x, y, z: (x[:6], x[3:], y[:6].T),
        lambda x, y, z: (x[:6], y[:6], x[:6]),
        *[None] * 4,
    ])  # fmt: skip
    if picks is None:
        hosts, arrays = [each[:6].copy() for each in hosts], [each[:6].copy() for each in arrays]
    theirs, ours = (picks(*each) if picks else each for each in (hosts, arrays))
    for _ in range(6):
        order = np.array(draws.sample(range(6), 6))
        numbers = draws.uniform(0, 0.5), draws.randint(-5, 5)
        held = draws.randrange(6)
        kept = [(each[held % 3] * 1 if held < 3 else each[held % 3][1] + 1) for each in (hosts, arrays)]
        if draws.random() < 0.3:
            del kept[:]
        for _ in range(rounds := draws.randint(0, 3)):
            plain(*theirs, order, *numbers)
        step.repeat(rounds, *ours, xp.array(order), *numbers)
        expected, found = plain(*theirs, order, *numbers), step(*ours, xp.array(order), *numbers)
        for one, other in zip([*found, *arrays, *kept[1:]], [*expected, *hosts, *kept[:1]], strict=True):
            assert_array_equal(np.array(one), other, strict=True, err_msg=source)
    # Only the strides of an array that has been written can differ.
    assert step.traces <= 3, source


@pytest.mark.parametrize("use", ["auto", "always"])
def test_drawn_loop_bodies_agree_with_numpy(use):
    with tier(use):
        for seed in range(60):
            check_drawn_program(seed)


def test_drawn_loop_bodies_agree_with_numpy_as_kernels():
    with tier("never"):
        for seed in range(2):
            check_drawn_program(seed, STATEMENTS[:4])
