"""Python functions as the operators of algorithms. The expected values come from plain Python."""

import functools
import itertools
import operator
import random

import lazy_array as xp
import numpy as np
import pytest

VALUES = [5, -3, 8, 0, -7, 2]


def test_an_operator_is_traced_once_and_sees_single_elements():
    table, seen = xp.asarray([10, 20, 30]), []

    def lookup(x, y):
        seen.append(x.shape)
        return table[x % 3] + y, x > y

    sums, flags = xp.transform(VALUES, 1, lookup)
    assert seen == [()]
    assert (sums.tolist(), flags.tolist()) == ([10 * (x % 3) + 11 for x in VALUES], [x > 1 for x in VALUES])
    assert xp.generate((2, 3), lambda i, j: 10 * i + j).tolist() == [[0, 1, 2], [10, 11, 12]]


def test_a_branch_on_a_traced_value_is_refused():
    with pytest.raises(TypeError, match="traced"):
        xp.transform(VALUES, lambda x: x if x > 0 else -x)


def test_folds_keep_their_order_and_take_structs():
    line = np.dtype([("slope", "i8"), ("offset", "i8")])
    lines = xp.pack(line, [2, 3, -1], [1, 0, 4])
    compose = xp.vectorize(lambda f, g: xp.pack(line, g["slope"] * f["slope"], g["slope"] * f["offset"] + g["offset"]))
    assert compose.reduce(lines).item() == (-6, 1)
    assert compose.accumulate(lines).tolist() == [(2, 1), (6, 3), (-6, 1)]
    assert xp.reduce(VALUES, 1, operator.xor) == functools.reduce(operator.xor, VALUES, 1)
    assert xp.exclusive_scan(VALUES, 6, xp.maximum).tolist() == list(itertools.accumulate(VALUES, max, initial=6))[:-1]


def test_sorts_and_selections_take_operators():
    assert xp.sort(VALUES, less=lambda a, b: abs(a) < abs(b)).tolist() == sorted(VALUES, key=abs)
    assert xp.filter(VALUES, lambda x: x % 2 == 0).tolist() == [8, 0, 2]
    assert xp.stable_partition(VALUES, lambda x: x < 0).values.tolist() == [-3, -7, 5, 8, 0, 2]
    assert xp.sort_by_key(VALUES, range(6), descending=True).values.tolist() == [2, 0, 5, 3, 1, 4]
    assert xp.top_k(VALUES, 2).indices.tolist() == [2, 0]


def test_segments_and_runs():
    keys = [1, 1, 2, 2, 2, 1]
    assert xp.segmented_reduce(VALUES, [0, 2], [2, 6], 0).tolist() == [2, 3]
    assert xp.segmented_sort(VALUES, [0, 2], [2, 6]).tolist() == [-3, 5, -7, 0, 2, 8]
    assert [each.tolist() for each in xp.reduce_by_key(keys, VALUES, xp.minimum)] == [[1, 2, 1], [-3, -7, 2]]
    assert xp.unique_by_key(keys, VALUES).values.tolist() == [5, 8, 2]


def test_loops_stay_in_the_kernel():
    def collatz(n, steps):
        return xp.where(n % 2 == 0, n // 2, 3 * n + 1), steps + 1

    assert xp.while_loop((xp.asarray([1, 6, 27]), 0), lambda n, _: n != 1, collatz)[1].tolist() == [0, 8, 111]
    assert xp.for_loop(xp.asarray([0, 3, 5]), 1, lambda i, product: product * (i + 1)).tolist() == [1, 6, 120]


def test_a_function_in_opencl_c():
    source = "int scaled(int i, float factor, global const int* table) { return factor * table[i]; }"
    scaled = xp.cl_function(source, "scaled", "i4", ["i4"], state=[np.float32(2), np.array([7, 9], "i4")])
    assert scaled([1, 0]).tolist() == [18, 14]
    with pytest.raises(xp.CompileError, match="missing"):
        xp.cl_function("int f(int x) { return missing; }", "f", "i4", ["i4"])([1]).tolist()


def test_an_element_is_one_element():
    a, x = xp.asarray([[1, 2, 3], [4, 5, 6]]), xp.asarray([1, 2, 4])
    assert xp.generate(2, lambda i: a[i].sum()).tolist() == [6, 15]
    assert xp.generate(2, lambda i: a[i][1] + a[i] @ x).tolist() == [19, 43]
    assert xp.transform(x, lambda v: xp.argmin(abs(v - x))).tolist() == [0, 1, 2]
    assert xp.generate(3, lambda i: xp.where(i < 2, x[i + 1], 0)).tolist() == [2, 4, 0]
    assert xp.generate(2, lambda i: xp.generate(3, lambda j: 10 * i + j).sum()).tolist() == [3, 33]
    with pytest.raises(IndexError):
        xp.generate(3, lambda i: xp.where(i > 0, x[i + 1], 0)).tolist()
    with pytest.raises(TypeError, match="sort"):
        xp.generate(2, lambda i: xp.sort(a[i])[0])


def test_vectorize_refuses_a_function_whose_calls_differ():
    counter, generator = itertools.count(), np.random.default_rng(0)
    for function in (
        lambda x: x + random.random(),
        lambda x: x + generator.normal(),
        lambda x: (x, next(counter)),
        lambda x: xp.asarray(generator.random(3))[x],
    ):
        with pytest.raises(ValueError, match="different results"):
            xp.vectorize(function)([0, 1, 2])
    # Our own draws cannot be traced, so NumPy calls the function for each element.
    assert len(set(xp.vectorize(lambda x: x + xp.random.rand())([0, 0, 0]).tolist())) == 3
    assert xp.vectorize(lambda i: xp.asarray([5.0, np.nan, 7.0])[i] * 2)([2, 0]).tolist() == [14, 10]
