"""What we lack answers through NumPy."""

import collections
import io
import weakref

import lazy_array as xp
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def names_for(module):
    return {
        "x": module.array([0.5, 3.0, 1.5, 2.0, -1.0, 4.0]),
        "i": module.array([4, 6, 9, 12, 15, 8]),
        "m": module.array([[2.0, 1, 0], [1, 3, 1], [0, 1, 5]]),
        "io": io,
    }


def assert_same(ours, theirs):
    if isinstance(theirs, (tuple, list)):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    elif type(theirs) is np.ndarray and theirs.dtype.kind != "U":
        assert isinstance(ours, xp.ndarray)
        assert_array_equal(np.array(ours), theirs, strict=True)
    else:
        assert type(ours) is type(theirs) and np.array_equal(ours, theirs)


CALLS = [
    "r = np.polyfit(x, i, 2)",
    "r = np.roots(x[:3]), np.poly(m)",
    "r = np.apply_along_axis(lambda row: np.sum(row * row), 1, m)",
    "r = np.array2string(x, precision=1)",
    "np.savetxt(file := io.StringIO(), m); r = file.getvalue()",
    "r = np.subtract.reduce(m), np.divide.accumulate(x), np.subtract.reduceat(x, [0, 2, 5])",
    # Strings and objects stay NumPy's.
    "r = np.where(x > 1, 'big', 'small'), i.astype(str), np.zeros_like(i.astype(str))",
    "r = i.astype(str); np.place(r, x > 1, 'a')",
    # Writes arrive, also through views that overlap.
    "r = np.subtract.accumulate(i, out=i) is i",
    "r = np.subtract.accumulate(i[:3], out=i[1:4])",
    "r = np.floor_divide.at(i, [0, 0, 3], 2)",
    "r = np.negative.at(m.T, ([0, 0, 1], [1, 1, 0]))",
]


@pytest.mark.parametrize("caller", [xp, np], ids=["our namespace", "NumPy's"])
@pytest.mark.parametrize("program", CALLS)
def test_a_call_gives_numpys_results_and_writes(program, caller):
    ours, theirs = {**names_for(xp), "np": caller}, {**names_for(np), "np": np}
    exec(program, ours)  # noqa: S102
    exec(program, theirs)  # noqa: S102
    for name in "rxim":
        assert_same(ours[name], theirs[name])


def test_functions_without_arrays_give_ours():
    assert_same(xp.loadtxt(io.StringIO("1 2\n3 4")), np.array([[1.0, 2], [3, 4]]))
    assert_same(xp.loadtxt(io.StringIO("a b"), str), np.array(["a", "b"]))
    assert_same(xp.r_[1:3, xp.arange(2), 7], np.array([1, 2, 0, 1, 7]))
    assert_same(xp.c_[xp.ones(2), [3, 4]], np.array([[1.0, 3], [1, 4]]))


def test_types_and_modules_are_numpys():
    assert xp.datetime64 is np.datetime64 and xp.ma is np.ma and xp.lib.NumpyVersion is np.lib.NumpyVersion
    assert xp.ma.masked_less(xp.arange(4.0), 2).mean() == 2.5
    assert xp.poly1d(xp.array([1.0, 2]))(3) == 5
    xp.testing.assert_array_equal(xp.arange(3), [0, 1, 2])
    with pytest.raises(AssertionError):
        xp.testing.assert_allclose(xp.arange(3), [0, 1, 3])
    xp.testing.assert_equal((xp.arange(3).sum(), xp.ones(2)), (3, [1, 1]))
    with pytest.raises(AssertionError):
        xp.testing.assert_equal(xp.arange(3).sum(), 4)


def test_anyones_ufunc_takes_our_arrays():
    halve = np.frompyfunc(lambda each: each / 2, 1, 1)
    assert halve(xp.arange(3)).tolist() == [0, 0.5, 1]


def test_a_call_does_not_keep_a_ufunc_alive():
    def halve(each):
        return each / 2

    np.frompyfunc(halve, 1, 1)(xp.arange(3))
    watched = weakref.ref(halve)
    del halve
    assert watched() is None


def test_a_numpy_array_as_out_is_the_result():
    out = np.zeros(3, int)
    assert np.gcd(xp.array([4, 6, 9]), 6, out=out) is out and out.tolist() == [2, 6, 3]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_no_write_is_lost():
    x = xp.zeros((2, 3))
    assert xp.asarray_chkfinite(x) is x
    with pytest.raises(ValueError, match="read-only"):
        xp.asmatrix(x)[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        xp.negative.at(xp.broadcast_to(x[0], (2, 3)), 0)
    with pytest.raises(IndexError):
        xp.negative.at(x, ([0, 1], [0, 3]))
    before = x + 0
    xp.negative.at(x, ...)
    assert np.signbit(np.array(x)).all() and not np.signbit(np.array(before)).any()


def test_arrays_in_other_containers_do_not_recurse():
    assert np.linalg.multi_dot(collections.deque([xp.eye(2), xp.ones((2, 2))])).tolist() == [[1, 1], [1, 1]]


def test_another_librarys_array_answers_for_itself():
    class Answers:
        def __array_function__(self, function, types, arguments, keywords):
            return function.__name__

    assert xp.kron(xp.ones(2), Answers()) == "kron"


def test_a_name_that_numpy_lacks_is_an_attribute_error():
    assert not hasattr(xp, "no_such_name") and not hasattr(xp, "__wrapped__") and not hasattr(xp.testing, "no_such")


LACKING = [
    lambda x: xp.poly(x),
    lambda x: np.poly(x),
    lambda x: xp.subtract.reduce(x),
    lambda x: x.astype(str),
    lambda x: xp.where(x > 1, "a", "b"),
]


@pytest.mark.parametrize("call", LACKING)
def test_the_setting_warns_at_the_users_line_or_raises(call, monkeypatch):
    x = xp.arange(3.0)
    monkeypatch.setenv("LAZY_ARRAY_FALLBACK", "warn")
    with pytest.warns(RuntimeWarning, match="NumPy runs it on the host") as caught:
        call(x)
    assert [each.filename for each in caught] == [__file__]
    monkeypatch.setenv("LAZY_ARRAY_FALLBACK", "error")
    with pytest.raises(TypeError, match="LAZY_ARRAY_FALLBACK=error"):
        call(x)
    assert np.sum(np.sqrt(x * x)) == 3
    monkeypatch.setenv("LAZY_ARRAY_FALLBACK", "no")
    with pytest.raises(ValueError, match="allow, warn or error, not 'no'"):
        call(x)


def test_a_compiled_function_cannot_freeze_a_call():
    with pytest.raises((TypeError, ValueError), match="compile"):
        xp.compile(lambda x: xp.poly(x))(xp.zeros(4))
