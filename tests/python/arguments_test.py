"""An argument means what it does in NumPy, or is refused."""

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

HOST = np.arange(6.0).reshape(2, 3)


def evaluated(text, namespace):
    return eval(text, {"np": namespace, "host": HOST.copy(), "m": namespace.array(HOST)})


@pytest.mark.parametrize(
    "text",
    [
        "np.zeros((2, 3), order='F')",
        "np.ones((2, 3), order='F')",
        "np.full((2, 3), [1.0, 2, 3], order='F')",
        "np.zeros_like(m, order='F')",
        "np.zeros_like(m.T, order='C')",
        "np.zeros_like(m.T, order='A')",
        "np.ones_like(host.T, order='A')",
        "np.full_like(m, 2, order='A')",
        "np.full_like(m, 2, order='F', shape=(3, 2))",
        "np.copy(m, 'F')",
        "m.T.copy('A')",
        "np.array(host, order='F')",
        "np.array(host.T, order='C')",
        "np.array([[1.0, 2], [3, 4]], order='F')",
        "np.asanyarray(m, order='F')",
    ],
)
def test_order_decides_which_reshape_is_a_view(text):
    def program(np):
        made = evaluated(text, np)
        made.reshape(-1)[0] = 7
        made.reshape(-1, order="F")[-1] = 8
        return made

    assert_program_agrees(program)


@pytest.mark.parametrize("text", ["np.empty((2, 3), order='F')", "np.empty_like(m, order='F')"])
def test_an_empty_array_is_stored_in_the_order_asked_for(text):
    ours = evaluated(text, xp)
    xp.eval(ours)
    assert ours.strides == evaluated(text, np).strides


def test_an_array_is_copied_only_if_it_lacks_the_order():
    def program(np):
        m = np.array(HOST)
        np.ascontiguousarray(m.T)[0, 0] = 7
        np.ascontiguousarray(m[0, ::2])[1] = 7
        np.asarray(m, order="F")[0, 1] = 7
        np.ascontiguousarray(m[1])[0] = 8
        np.asarray(m.T, order="F", copy=False)[1, 1] = 9
        return m

    assert_program_agrees(program)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "text",
    [
        "np.var(m, correction=1), np.std(m, ddof=0, correction=2), np.nanvar(m, ddof=1), np.nanstd(m, correction=1)",
        "m.reshape(host.astype(int)[[1, 0], [0, 2]], order='F'), m[:1, :1].reshape((), order='F')",
        "np.concatenate([[2**62 + 1], np.ones(1, 'u8')], dtype='i8') - 2**62, np.stack([m, m], dtype='f4')",
        "np.logical_or.reduce(m > 9, initial=True), np.logical_and.reduce(m < 9, initial=False)",
        "np.cov(m[0], ddof=4), np.average(m, host.argmin(), [1, 2]), np.gradient(m, axis=host.argmin())",
        "np.interp(x=m, xp=[0, 4], fp=[1, 9]), np.vectorize(pyfunc=lambda x: x + 1)(m), np.arange(stop=3)",
        "np.negative(m[0], out=np.zeros((2, 3))), np.clip(m[0], 1, 2, out=np.zeros((2, 3)))",
        "m.put(indices=[1], values=[9]) or m, np.sort(m, kind='heapsort'), np.digitize(m, [4, 4, 1])",
    ],
)
def test_arguments_give_numpys_results(text):
    assert_program_agrees(lambda np: evaluated(text, np), rtol=1e-14)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        *((f"np.{name}(m, ddof=1, correction=1)", ValueError, "not both") for name in ("var", "std", "nanvar")),
        ("np.nanstd(m, ddof=1, correction=0)", ValueError, "not both"),
        ("np.zeros(2, order='K')", ValueError, "order"),
        ("np.zeros_like(m, order='X')", ValueError, "order"),
        ("np.asarray(m.T, order='C', copy=False)", ValueError, "copy"),
        ("np.asarray(host, order='F', copy=False)", ValueError, "copy"),
        ("np.clip(m, a_min=1, a_max=4, min=2)", ValueError, "twice"),
        ("np.sort(m, -1, 'descending')", ValueError, "kind"),
        ("m.sort(kind='descending')", ValueError, "kind"),
        ("np.argsort(m, kind='descending')", ValueError, "kind"),
        ("np.sum(m, out=np.zeros(3))", ValueError, "does not fit"),
        ("np.take(m, [0], out=np.zeros(3))", ValueError, "does not fit"),
        ("np.concatenate([m, m], dtype=int)", TypeError, "casting rule"),
        ("np.stack([m], out=np.zeros((1, 2, 3)), dtype=float)", TypeError, "not both"),
        ("np.arange()", TypeError, "stop"),
        ("np.digitize(m, [1, 3, 2])", ValueError, "rise or fall"),
        ("np.gradient(m, axis=(1, 1))", ValueError, "repeated"),
        ("np.random.default_rng(0).exponential([1, 2, 3], 1)", ValueError, "does not fit"),
        ("np.random.default_rng(0).exponential(-1)", ValueError, "negative"),
        ("np.random.default_rng(0).choice(2, p=[2, -1])", ValueError, "negative"),
        ("np.random.default_rng(0).choice(2, p=[0, 0])", ValueError, "positive"),
        ("np.random.default_rng(0).choice(2, 2, False, [1, 0])", ValueError, "positive"),
    ],
)
def test_what_numpy_refuses_is_refused(text, error, words):
    with pytest.raises(error):
        evaluated(text, np)
    with pytest.raises(error, match=words):
        evaluated(text, xp)


def test_numpys_file_arguments_are_not_taken_for_members(tmp_path):
    path = tmp_path / "a.npz"
    xp.savez(path, r=HOST, allow_pickle=False)
    with np.load(path) as theirs:
        assert theirs.files == ["r"]
    assert_same(xp.load(path, member="r"), HOST)
    assert xp.load(path, "r").files == ["r"]


def test_floating_point_errors_can_be_silenced_but_not_trapped():
    with xp.errstate(divide="ignore"):
        assert np.geterr()["divide"] == "ignore"
    for setting in (xp.errstate, xp.seterr):
        with pytest.raises(ValueError, match="report no"):
            setting(divide="raise")


@pytest.mark.parametrize("options", [{"sign": "+"}, {"floatmode": "fixed"}, {"formatter": {"float": "<{}>".format}}])
def test_every_print_option_counts(options):
    with xp.printoptions(**options):
        assert str(xp.asarray(HOST)) == str(HOST)


def test_stride_tricks_holds_only_numpys_names():
    names = {name for name in dir(xp.lib.stride_tricks) if name[0] != "_"}
    assert names == {"as_strided", "sliding_window_view"}


@pytest.mark.parametrize("count", [2**63, 2**100, -(2**100), np.uint64(2**63 + 1)])
@pytest.mark.parametrize("call", [xp.roll, xp.linalg.matrix_power, xp.sum, xp.diagonal, xp.repeat, xp.triu])
def test_a_count_beyond_63_bits_is_not_taken_for_another(call, count):
    with pytest.raises(OverflowError, match="bits"):
        call(xp.eye(3), count)


def test_the_bounds_of_a_slice_may_be_of_any_size():
    for key in np.s_[-(2**100) : 2**100], np.s_[1 :: 2**100], np.s_[2**64 :: -2], np.s_[::-1]:
        assert xp.arange(5)[key].tolist() == [*range(5)][key]
        assert xp.delete(xp.arange(5), key).tolist() == sorted({*range(5)} - {*range(5)[key]})


def test_an_empty_list_serves_as_integers():
    assert xp.bincount([], minlength=2).tolist() == [0, 0] and xp.ix_([])[0].dtype == np.intp


def test_a_builtin_of_numpys_is_no_method_of_a_class_that_holds_it():
    assert type("Backend", (), {"array": xp.array})().array([1, 2]).tolist() == [1, 2]
