"""The type that a function computes in, and the place of each conversion, against NumPy."""

import math
import re

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

LARGE = 2**53


def test_dtype_picks_the_loop_of_a_ufunc():
    assert_program_agrees(
        lambda np: (
            np.abs(np.array([3 + 4j], "complex64"), dtype="float64"),
            np.invert(np.array([True]), dtype="int32"),
            np.add(np.array([100], "int8"), 200, dtype="int16"),
            np.power(np.array([2]), -1, dtype="float64"),
            np.subtract(np.array([True]), np.array([True]), dtype="int8"),
            np.multiply(np.array([2.5]), 2.5, dtype="int32", casting="unsafe"),
            np.less(np.array([1], "uint8"), 300, dtype=bool),
            np.add(1, 2, dtype="float32"),
        )
    )
    assert_same(xp.fma(xp.array([100], "int8"), 200, 1, dtype="float32"), np.array([20001], "float32"))
    with pytest.raises(TypeError):
        xp.add(xp.array([1.5]), 1, dtype="int32")


def test_folds_compute_in_the_type_that_they_share_with_out():
    def program(np):
        ones = np.array([1e8, 1, 1], "float32")
        return (
            np.prod(np.array([2**40, 2**40]), out=np.zeros(())),
            np.cumsum(ones, out=np.zeros(3)),
            np.mean(ones, out=np.zeros(())),
            np.nansum(ones, out=np.zeros(())),
            np.sum(np.array([0.75, 0.75]), out=np.zeros((), int)),
            np.max(np.array([1], "int8"), initial=1000, out=np.zeros((), int)),
        )

    assert_program_agrees(program)


def test_at_converts_each_result():
    def program(np):
        halves, counts, flags = np.array([5, 5]), np.zeros(2, "uint32"), np.array([True, False])
        rest = np.ones(2, "float32")
        np.subtract.at(halves, [0, 0], np.array([0.5, 0.5]))
        np.add.at(counts, [0, 0, 1], [1, 2, -1])
        np.add.at(flags, [0, 1, 1], [-1, 2, -1])
        np.subtract.at(rest, [0], [1 - 1e-9])
        return halves, counts, flags, rest

    assert_program_agrees(program)


def test_several_operands_meet_in_their_common_type():
    def program(np):
        small, single = np.array([100, 100], "int8"), np.array([0.1, 3], "float32")
        return (
            np.einsum("i,i,i", small, np.array([2, 2], "int8"), np.array([1.0, 1.0])),
            np.einsum("i,i", small, small, dtype="int32"),
            np.select([single > 1, single > 0], [single, 7]),
            np.clip(small, 0.5, single),
        )

    assert_program_agrees(program)


def test_only_a_python_number_as_a_quantile_adapts_to_the_elements():
    def program(np):
        a = np.array([1.1, 2.3, 4.7], "float32")
        return np.percentile(a, [25, 60]), np.quantile(a, np.float64(0.3)), np.quantile(a, 0.25)

    assert_program_agrees(program)
    assert_program_agrees(lambda np: np.quantile(np.array([LARGE + 1, LARGE + 3]), [1, 0]))


def test_histograms_of_integers_are_exact_and_keep_given_edges():
    def program(np):
        large = LARGE + np.arange(8)
        return (
            *np.histogram(large, LARGE + np.array([0, 1, 2, 4])),
            *np.histogram(large, 2, (LARGE, LARGE + 4)),
            *np.histogram(np.array([1, 2, 3]), [0, 2, 4]),
            *np.histogram(np.array([0.1, 0.7], "float32"), [0.1, 0.7, 1]),
            *np.histogram(np.array([2**64 - 2, 2**64 - 1], "uint64"), np.array([5, 2**64 - 2], "uint64")),
        )

    assert_program_agrees(program)


def test_searches_compare_integers_of_any_types_exactly():
    signed, unsigned = [-1, LARGE, LARGE + 1, LARGE + 2], [LARGE + 1, 2**64 - 1]
    a, b = xp.array(signed, "int64"), xp.array(unsigned, "uint64")
    assert xp.isin(a, b).tolist() == [each in unsigned for each in signed]
    assert xp.searchsorted(a, b).tolist() == [sum(each < value for each in signed) for value in unsigned]
    assert (int(xp.searchsorted(b, 2**64)), bool(xp.isin(b, 2**64).any())) == (2, False)


def test_a_python_number_does_not_adapt_to_the_array_that_is_searched():
    def program(np):
        levels, edges = np.array([1, 2, 200], "uint8"), np.array([0.1, 0.2, 0.7, math.inf], "float32")
        found = [np.searchsorted(edges, each, side) for each in (0.1, 0.7, 1e300) for side in ("left", "right")]
        return *found, np.isin(edges, 0.1), np.digitize(0.7, edges), np.searchsorted(levels, 300), np.isin(levels, -1)

    assert_program_agrees(program)


def test_optimized_einsum_contracts_in_pairs():
    a = np.linspace(0, 1, 1600).reshape(40, 40)
    for subscripts in "ab,bc,cd,de->ae", "ab,ab,bc,cd->ad":
        chain = xp.einsum(subscripts, *[xp.asarray(a)] * 4, optimize=True)
        loops = re.findall(r"over \(([\d, ]+)\)", xp.explain(chain))
        assert max(math.prod(map(int, re.findall(r"\d+", each))) for each in loops) == 40**3
        assert_same(chain, np.einsum(subscripts, a, a, a, a, optimize=True), 1e-12)


def test_arrays_and_lists_serve_in_place_of_numbers():
    def program(np):
        a, b = np.array([0.0, 1.0, 3.0]), np.array([math.nan, 4.0, math.inf])
        table = a[:, None] * a + a
        return (
            np.nan_to_num(b, nan=a, posinf=-a),
            np.gradient(a * a, a),
            *np.gradient(table, a, 2, edge_order=2),
            np.trapezoid(table, dx=a[1:, None], axis=0),
            np.isclose(a, 1, atol=a),
            np.partition(np.array([3, 1, 2, 0]), [1, 2]),
            np.average(table, (1, 0), table),
            np.einsum(table, [0, 1], a, [1]),
        )

    assert_program_agrees(program, 1e-14)


def test_a_search_of_float32_for_a_python_float_needs_no_float64():
    assert "double" not in xp.explain(xp.searchsorted(xp.asarray([0.1, 0.7], "float32"), 0.7), source=True)
