"""What we lack answers through NumPy."""

import collections
import io
import pickle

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
    "r = np.histogram2d(x, i, bins=[3, 2], weights=x * 2)",
    "r = np.linalg.lstsq(m[:, :2], x[:3])",
    "r = np.block([[m, m.T], [m * 2, m]])",
    "r = np.insert(x, i[0], x.max())",
    "r = np.gcd(i, 6), np.gcd.outer(i, i), np.lcm.accumulate(i), np.frexp(x)",
    "r = np.add.reduceat(x, [0, 2, 5])",
    "r = np.apply_along_axis(lambda row: np.sum(row * row), 1, m)",
    "r = np.array2string(x, precision=1)",
    "np.savetxt(file := io.StringIO(), m); r = file.getvalue()",
    # Writes arrive, also through views that overlap.
    "r = np.putmask(m[1], m[1] > 1, -7)",
    "r = np.place(x[::2], x[::2] > 0, [10, 20])",
    "r = np.put_along_axis(m.T, np.argmax(m, axis=0, keepdims=True), 0, 0)",
    "r = np.gcd(i, 4, out=i) is i",
    "r = np.gcd(i[:3], 4, i[1:4], where=x[:3] > 1)",
    "x = np.sum(x, keepdims=True).reshape(()); r = np.putmask(x, True, 3)",
    "r = np.gcd.at(i, [0, 0, 3], 6)",
    "r = np.modf(x[:2], out=(m[0, :2], m[:2, 2]))",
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


def test_anyones_ufunc_takes_our_arrays():
    halve = np.frompyfunc(lambda each: each / 2, 1, 1)
    assert halve(xp.arange(3)).tolist() == [0, 0.5, 1]


def test_a_numpy_array_as_out_is_the_result():
    out = np.zeros(3, int)
    assert np.gcd(xp.array([4, 6, 9]), 6, out=out) is out and out.tolist() == [2, 6, 3]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_no_write_is_lost():
    x = xp.zeros((2, 3))
    assert xp.asarray_chkfinite(x) is x
    for view in xp.rollaxis(x, 1), xp.atleast_3d(x), xp.asmatrix(x):
        with pytest.raises(ValueError, match="read-only"):
            view[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        xp.putmask(xp.broadcast_to(x[0], (2, 3)), x == 0, 1)
    with pytest.raises(IndexError):
        xp.put_along_axis(x, xp.array([[0], [3]]), 1, 1)
    before = x + 0
    xp.putmask(x, x == 0, -0.0)
    assert np.signbit(np.array(x)).all() and not np.signbit(np.array(before)).any()


def test_arrays_in_other_containers_do_not_recurse():
    assert np.linalg.multi_dot(collections.deque([xp.eye(2), xp.ones((2, 2))])).tolist() == [[1, 1], [1, 1]]


def test_another_librarys_array_answers_for_itself():
    class Answers:
        def __array_function__(self, function, types, arguments, keywords):
            return function.__name__

    assert xp.kron(xp.ones(2), Answers()) == "kron"


def test_what_a_copy_would_answer_wrongly_is_refused():
    x = xp.zeros(3)
    with pytest.raises(AttributeError, match="copy's memory"):
        xp.shares_memory  # noqa: B018
    with pytest.raises(TypeError, match="copy's memory"):
        np.may_share_memory(x, x[1:])
    assert not hasattr(xp, "no_such_name") and not hasattr(xp.random, "get_state") and not hasattr(xp, "__wrapped__")


LACKING = [
    lambda x: xp.unwrap(x),
    lambda x: np.unwrap(x),
    lambda x: np.spacing(x),
    lambda x: xp.add.reduceat(x, [0]),
    lambda x: xp.random.default_rng(0).zipf(x + 2),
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


@pytest.mark.parametrize("make", [xp.random.default_rng, xp.random.RandomState])
def test_other_distributions_follow_the_generators_seed(make):
    generator = make(5)
    first = generator.poisson(xp.array([2.0, 50.0]), (20_000, 2))
    copy = pickle.loads(pickle.dumps(generator))  # noqa: S301
    second = generator.gamma(3, size=9)
    assert isinstance(first, xp.ndarray)
    np.testing.assert_allclose(np.array(first).mean(axis=0), [2, 50], rtol=0.03)
    assert_array_equal(make(5).poisson([2.0, 50.0], (20_000, 2)), first)
    assert_array_equal(copy.gamma(3, size=9), second)
    assert not np.array_equal(generator.gamma(3, size=9), second)


def test_the_modules_other_distributions_follow_its_seed():
    draws = []
    for seed in 1, 1, 2:
        xp.random.seed(seed)
        draws.append(xp.random.binomial(100, 0.5, 8).tolist())
    assert draws[0] == draws[1] != draws[2]


def test_a_compiled_function_cannot_freeze_a_call():
    generator = xp.random.default_rng(0)
    with pytest.raises((TypeError, ValueError), match="compile"):
        xp.compile(lambda x: x + generator.poisson(3, 4))(xp.zeros(4))
    with pytest.raises((TypeError, ValueError), match="compile"):
        xp.compile(lambda x: xp.unwrap(x))(xp.zeros(4))
