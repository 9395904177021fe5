"""Making, viewing and assembling arrays take what NumPy's functions take."""

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees


@pytest.mark.parametrize(
    "text",
    [
        "m.T.ravel('K'), m.T.ravel('A'), m.T[::-1].ravel('K'), m.T[::2].flatten('A'), m.T.reshape(2, 3, order='A')",
        "np.ravel(m.reshape(1, 2, 3).transpose(2, 0, 1), 'K'), np.ravel(numpy.eye(2, 3).T, 'K')",
        "np.linspace(v, v + 1, 3), np.linspace(0, m, 4, False, axis=-1)",
        "np.linspace(v.min(), v.max(), 5, retstep=True)",
        "np.logspace(0, [1, 2], 3, base=[2, 3], axis=1),",
        "np.pad(v, 1, constant_values=(7, 8)), np.pad(m, (1, 2), constant_values=[(7, 8), (9, 10)])",
        "np.asarray(np.size(m, (0, 1))), np.asarray(np.size(m, ())), *np.atleast_1d(1.0, v), *np.atleast_2d(v, m)",
        "np.hstack([v.astype('int8'), v.astype('uint16'), v.astype('float32')]),",
        "np.concatenate([v.astype('float32'), 0.5], axis=None), np.repeat(v[:0], [])",
        "np.full((), [[2.0]]), np.indices(()), np.tri(2, -1)",
    ],
)
def test_the_result_is_numpys(text):
    def program(module):
        m = module.array(np.arange(6.0)).reshape(2, 3)
        return eval(f"({text})", {"np": module, "numpy": np, "m": m, "v": module.array([0.0, 1.0, 3.0])})

    assert_program_agrees(program, rtol=1e-14)


def test_the_constructor_makes_an_array_to_write_to():
    def program(np):
        made = np.ndarray((2, 3)), np.ndarray(2, "int8"), np.ndarray(())
        for each in made:
            each[...] = 1
        return made

    assert_program_agrees(program)


def test_writes_repeat_their_values_and_keep_every_digit():
    def program(np):
        tall, large = np.zeros((5, 3)), np.array([2**62 + 1, 0])
        np.fill_diagonal(tall, [1, 2])
        np.copyto(large, np.array([0, 2**62 + 3], "uint64"), where=[False, True])
        return tall, large

    assert_program_agrees(program)


@pytest.mark.parametrize("order", ["K", "A"])
def test_a_result_is_raveled_in_the_memory_order_that_numpys_has(order):
    assert_program_agrees(lambda np: (np.arange(6).reshape(2, 3).T + 1).ravel(order))


@pytest.mark.parametrize("rule", ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"])
def test_each_rule_for_bins_gives_numpys_edges(rule):
    skewed = np.random.default_rng(4).gamma(2, size=300)
    assert_program_agrees(lambda np: np.histogram_bin_edges(np.asarray(skewed), rule), 1e-12)


@pytest.mark.parametrize("order", ["b", ["c", "a"]])
def test_structs_sort_by_the_fields_that_are_named_and_then_by_the_rest(order):
    rows = np.array([*map(tuple, np.random.default_rng(5).integers(0, 3, (40, 3)))], [(name, "i4") for name in "abc"])
    assert xp.sort(xp.asarray(rows), order=order).tolist() == np.sort(rows, order=order).tolist()


def test_three_ways_keep_their_order():
    parts = xp.three_way_partition(xp.asarray([7, 2, 9, 4, 1, 5]), lambda v: v < 3, lambda v: v % 2 == 1)
    assert [each.tolist() for each in parts] == [[2, 1], [7, 9, 5], [4]]
