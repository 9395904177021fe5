"""Objects with NumPy's protocols or methods answer for themselves."""

import inspect
import operator
import pickle

import lazy_array as xp
import numpy as np
import pandas as pd
import pytest


class Answers:
    """Says which of its protocols NumPy used."""

    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return ufunc, method

    def __array_function__(self, function, types, arguments, keywords):
        return function


class Total:
    def sum(self, axis=None, dtype=None, out=None):
        return "my own sum"


def outcome(program, module):
    scope = {
        "np": module,
        "operator": operator,
        "a": module.array([1.0, 2.0, 4.0]),
        "s": pd.Series([1.0, np.nan, 9.0], ["a", "b", "c"]),
        "t": pd.Series([10.0, 20.0, 30.0], ["c", "b", "a"]),
        "frame": pd.DataFrame({"x": [1.0, np.nan], "y": [3.0, 5.0]}),
        "masked": np.ma.array([1.0, 100.0, 4.0], mask=[False, True, False]),
        "total": Total(),
    }
    results = eval(f"[{program}]", scope)
    return [repr(np.asarray(each) if isinstance(each, xp.ndarray) else each) for each in results]


@pytest.mark.parametrize(
    "program",
    [
        "np.mean(s), np.max(s), np.amin(s), np.argmax(s), np.sum(s), np.std(s), np.cumsum(s), np.round(s, 1)",
        "np.sqrt(s) + t, np.subtract(s, t), np.add(s, a), np.clip(s, 2, 3), np.maximum.accumulate(t), np.conj(s)",
        "np.sum(frame), np.mean(frame, axis=0), np.exp(frame), np.transpose(frame)",
        "a + s, s - a, a.sum() * s, a == t, a @ t",
        "np.mean(masked), np.sqrt(masked), np.sort(masked), np.add.reduce(masked), np.asanyarray(masked)",
        "a * masked, masked - a, a < masked, np.multiply(a, masked)",
        "np.concatenate([t, a]), np.diff(t), np.linalg.norm(t), np.where(t > 10, a, 0), np.zeros_like(t)",
        "np.sum(total)",
        "operator.iadd(a, t) is None, a",
    ],
)
def test_the_result_is_what_numpy_gives(program):
    assert outcome(program, xp) == outcome(program, np)


def test_every_ufunc_asks():
    for name in (name for name in dir(xp) if isinstance(getattr(np, name, None), np.ufunc)):
        theirs = getattr(np, name)
        asked, method = getattr(xp, name)(*[Answers()] * theirs.nin)
        assert getattr(xp, asked.__name__) is getattr(xp, name) and method == "__call__", name


def test_functions_of_the_submodules_ask():
    assert (xp.linalg.inv(Answers()), xp.fft.rfft(Answers())) == (np.linalg.inv, np.fft.rfft)
    assert xp.stack([xp.zeros(2), Answers()]) is np.stack


def test_a_plain_result_is_one_of_our_arrays():
    series, rng = pd.Series([0.25, 0.75]), xp.random.default_rng(0)
    # Labels on a permutation would undo it when it is assigned to a column.
    results = xp.diff(series), rng.permutation(series), rng.choice(series, 3, p=series), rng.exponential(series)
    assert all(isinstance(each, xp.ndarray) for each in results)


def test_a_keyword_that_numpy_lacks_makes_the_call_ours():
    assert xp.sort(pd.Series([1.0, 3.0]), descending=True).tolist() == [3, 1]


def test_a_write_to_one_of_our_arrays_arrives():
    series, first, second = pd.Series([1.0, 4.0]), xp.zeros(2), xp.zeros(2)
    xp.copyto(first, series)
    xp.sqrt(series, out=second)
    assert (first.tolist(), second.tolist()) == ([1, 4], [1, 2])
    xp.sqrt(series, first)
    assert first.tolist() == [1, 2]


def test_a_function_keeps_its_signature_its_text_and_its_name_in_a_pickle():
    assert "keepdims" in inspect.signature(xp.sum).parameters and xp.sum.__doc__.startswith("The sum")
    for function in xp.sum, xp.amax, xp.linalg.norm, xp.fft.fft:
        assert pickle.loads(pickle.dumps(function)) is function
