"""An exception has NumPy's class first, and the class in our manual too."""

import pickle

import lazy_array as xp
import numpy as np
import pytest


def raised(statement, module):
    scope = {"np": module, "numpy": np, "nan": np.nan, "inf": np.inf, "n": module.array([170, -99, 18], "int16")}
    with pytest.raises(Exception) as caught:
        exec(statement, scope)
    assert module is np or scope["n"].tolist() == [170, -99, 18]
    return caught.value


def first_public_class(error):
    return next(kind for kind in type(error).__mro__ if kind.__module__ in ("builtins", "numpy.exceptions"))


@pytest.mark.parametrize(
    ("statement", "documented"),
    [
        ("n.sum(axis=1)", ValueError),
        ("np.concatenate([n, n], -2)", ValueError),
        ("n + 40000", TypeError),
        ("n + 2**70", TypeError),
        ("n[0] = 40000", TypeError),
        ("n += 0.5", TypeError),
        ("n[n[:2] > 0]", IndexError),
        ("n[[0, 1], ...][[0, 1], None, [0, 1, 1]]", IndexError),
        ("np.delete(n, [True])", IndexError),
        ("n.imag = 1", ValueError),
    ],
)
def test_the_class_is_numpys_and_ours_also_in_another_process(statement, documented):
    ours, theirs = raised(statement, xp), raised(statement, np)
    assert first_public_class(ours) is first_public_class(theirs) and isinstance(ours, documented)
    restored = pickle.loads(pickle.dumps(ours))
    assert (type(restored), restored.args) == (type(ours), ours.args)


def test_a_result_that_its_array_cannot_hold_is_a_ufunc_type_error():
    assert type(raised("n += 0.5", xp)).__name__ == type(raised("n += 0.5", np)).__name__ == "UFuncTypeError"


@pytest.mark.parametrize(
    "statement",
    [
        "n[n == -99] = nan",
        "n[0] = nan",
        "n[:] = numpy.float32(nan)",
        "n[[0, 1]] = inf",
        "n[1:] = [1, nan]",
        "n[1:] = [1, 40000]",
        "n[0] = 1e9",
        "n.fill(nan)",
        "n.flat[0] = nan",
        "n.put(0, -inf)",
        "np.fill_diagonal(n[None], nan)",
        "np.pad(n, 1, constant_values=nan)",
    ],
)
def test_a_number_that_no_integer_stands_for_is_not_written(statement):
    assert first_public_class(raised(statement, xp)) is first_public_class(raised(statement, np))


def test_a_scalar_that_is_nan_is_not_written_to_integers():
    counts, values = xp.asarray([1, 2]), xp.asarray([np.nan, 7.5])
    counts[1] = values[1]
    with pytest.raises(ValueError, match="NaN"):
        counts[0] = values.mean()
    assert counts.tolist() == [1, 7]
