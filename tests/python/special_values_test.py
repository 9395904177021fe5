"""NaNs and infinities in composite functions, and the errors that depend on values, against NumPy."""

from math import inf, nan

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

COMPLEX = [complex(1, nan), 2, complex(nan, 0), 0, complex(nan, nan), complex(-1, nan), complex(inf, 1)]


@pytest.mark.parametrize("mode", ["full", "same"])
def test_a_tap_outside_the_signal_adds_nothing(mode):
    assert_program_agrees(lambda np: np.convolve(np.array([1.0, 2.0, 3.0, 4.0]), np.array([inf, 1.0, -inf]), mode))


def test_interp_beside_an_infinity_gives_it():
    at, knots, values = [0.5, 1.5, 2.5, nan, 3.5], [0.0, 1, 2, 3, 4], [-inf, 1, inf, inf, -inf]
    assert_program_agrees(lambda np: np.interp(np.array(at), knots, values))


def test_complex_numbers_with_a_nan_come_last():
    def program(np):
        ordered = np.sort(np.array(COMPLEX))
        return ordered.real, ordered.imag, np.searchsorted(ordered, np.array(COMPLEX))

    assert_program_agrees(program)
    assert xp.argsort(xp.array(COMPLEX), descending=True).tolist() == [6, 1, 3, 0, 5, 2, 4]


def test_unique_merges_the_complex_nans():
    assert_program_agrees(lambda np: (np.unique(np.array(COMPLEX)), *np.unique(np.array(COMPLEX), True, True, True)))


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
def test_nanvar_of_integers_is_var():
    assert xp.nanvar(xp.array([7]), ddof=9, mean=xp.array([6])) == np.inf


def test_nanvar_without_a_degree_of_freedom_is_nan():
    assert_program_agrees(lambda np: np.nanvar(np.array([1, 3, nan]), ddof=2))


def test_a_negative_integer_power_raises_when_read():
    exponents = xp.array([-2, 0, 3])
    before = xp.stats()
    power = 10**exponents
    assert xp.stats() == before
    for result in power, xp.sort(power).sum(), exponents**exponents:
        with pytest.raises(ValueError, match="negative power"):
            np.asarray(result)


def test_an_exponent_that_is_left_out_may_be_negative():
    def program(np):
        exponents, base = np.array([-2, 0, 3]), np.array([5, 5, 5])
        kept = exponents >= 0
        base[kept] **= exponents[kept]
        return 2 ** exponents[kept], base, np.power(2, exponents, where=kept, out=np.zeros(3, int))

    assert_program_agrees(program)
    guarded = xp.transform(xp.array([-2, 0, 3]), lambda each: xp.where(each >= 0, 2**each, 0))
    assert guarded.tolist() == [2**each if each >= 0 else 0 for each in (-2, 0, 3)]


@pytest.mark.parametrize("name", ["nanargmin", "nanargmax"])
def test_a_slice_of_only_nans_has_no_position(name):
    prices = xp.array([[nan, nan], [1.0, 2.0]])
    assert_same(getattr(xp, name)(prices, 0), np.array([1, 1]))
    with pytest.raises(ValueError, match=f"{name}: .* only NaNs"):
        np.asarray(xp.array([10, 20])[getattr(xp, name)(prices, 1)])


@pytest.mark.parametrize(("initial", "error"), [(nan, ValueError), (-inf, OverflowError), (128.0, OverflowError)])
def test_an_initial_value_that_no_integer_has_is_refused(initial, error):
    for module in np, xp:
        with pytest.raises(error):
            module.max(module.array([1, 2], "int8"), initial=initial)


def test_weights_that_add_up_to_zero_give_no_average():
    with pytest.raises(ZeroDivisionError):
        xp.average(xp.array([1.0, 2.0]), weights=[1, -1])
