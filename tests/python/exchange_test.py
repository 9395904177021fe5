"""NumPy's protocols, DLPack, pickles, files, text, and structured types."""

import copy
import pickle
import weakref

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_same

PARTICLE = np.dtype([("position", "f4", (4,)), ("mass", "f8"), ("tag", "i2")], align=True)
on_cpu = pytest.mark.skipif(xp.current_device().is_gpu, reason="needs a CPU device")


@pytest.mark.parametrize("code", "? b h i q B H I Q e f d F D".split())  # noqa: SIM905
def test_every_number_type_goes_there_and_back(code):
    host = np.arange(6).reshape(2, 3).astype(code)
    for each in (host, host[::-1, ::2], host[0, 0], host[:0]):
        assert_same(xp.asarray(each), each)
    assert_same(xp.asarray(host.astype(host.dtype.newbyteorder())), host)
    assert_same(pickle.loads(pickle.dumps(xp.asarray(host))), host)


def test_later_changes_to_a_numpy_array_change_no_expression():
    host = np.ones(4)
    expressions = (xp.asarray(host) + 1, xp.ones(4) + host, host + xp.ones(4))
    host[:] = 7
    assert_same(expressions, [np.full(4, 2.0)] * 3)


@on_cpu
def test_copy_false_shares_memory_but_its_copies_do_not():
    host = np.ones(4)
    shared = xp.asarray(host, copy=False)
    pending, own, filled = shared + 1, copy.copy(shared), xp.zeros(4)
    filled[:] = shared
    xp.synchronize()
    host[0] = 5
    assert pending.tolist() == [6, 2, 2, 2]
    shared += 1
    own += 1
    filled += 1
    xp.synchronize()
    assert (host.tolist(), own.tolist(), filled.tolist()) == ([6, 2, 2, 2], [2] * 4, [2] * 4)
    watch = weakref.ref(host)
    del host
    assert shared.tolist() == [6, 2, 2, 2]
    del shared
    xp.synchronize()
    assert watch() is None


def test_copy_false_refuses_to_copy():
    for source, dtype in [([1, 2], None), (np.ones(4)[::2], None), (np.ones(4), "f4"), (xp.ones(4), "f4")]:
        with pytest.raises(ValueError, match="copy"):
            xp.asarray(source, dtype, copy=False)


def test_numpys_functions_stay_on_the_device():
    def program(x):
        return np.sqrt(x), np.add.reduce(x), np.concatenate([x, host]), np.float32(2) * x, np.where(x > 1, x, 0)

    host = np.arange(4, dtype=np.float32)
    assert_same(program(xp.asarray(host)), program(host))
    host += xp.asarray(host)
    assert host.tolist() == [0, 2, 4, 6]


def test_a_function_of_another_namespace_is_not_taken_for_ours():
    assert np.emath.sqrt(-xp.ones(2)).tolist() == [1j, 1j]


def test_dlpack_goes_both_ways():
    host = np.arange(6.0).reshape(2, 3)
    x = xp.from_dlpack(host, copy=True)
    exported = np.from_dlpack(x, device="cpu")
    x[0] = -1
    assert x.tolist() == [[-1, -1, -1], [3, 4, 5]]
    assert exported.tolist() == host.tolist() == [[0, 1, 2], [3, 4, 5]]


@on_cpu
def test_an_export_without_a_copy_is_read_only():
    x = xp.asarray([1, 2, 3])
    first, second = np.from_dlpack(x, copy=False), np.asarray(x, copy=False)
    assert np.shares_memory(first, second)
    assert not first.flags.writeable and not second.flags.writeable


@on_cpu
def test_an_old_consumer_that_insists_gets_memory_that_no_expression_reads():
    class Old:
        def __dlpack__(self, **ignored):
            return x.__dlpack__(copy=False)

    x = xp.asarray([1, 2, 3])
    earlier = x.copy()
    shared = np.from_dlpack(Old())
    assert np.shares_memory(shared, np.asarray(x, copy=False))
    assert not np.shares_memory(shared, np.asarray(earlier, copy=False))


def test_files_are_numpys(tmp_path):
    host = np.arange(6, dtype=np.int16).reshape(2, 3)
    xp.save(tmp_path / "a", xp.asarray(host))
    xp.savez_compressed(tmp_path / "b", host, named=xp.asarray(host[0]))
    assert_same(xp.load(tmp_path / "a.npy"), np.load(tmp_path / "a.npy"))
    with xp.load(tmp_path / "b.npz") as ours, np.load(tmp_path / "b.npz") as theirs:
        assert_same([ours["arr_0"], ours["named"]], [host, theirs["named"]])
        assert sorted(ours) == sorted(theirs) == ["arr_0", "named"]


def test_printing_shows_the_values():
    host = np.arange(3000, dtype=np.int32).reshape(1000, 3)
    assert str(xp.asarray(host)) == str(host)
    assert repr(xp.asarray(host)).split() == ("lazy_" + repr(host)).split()
    assert repr(xp.asarray([1.5, 2])) == "lazy_array([1.5, 2. ], dtype=float64)"
    assert f"{xp.asarray(2 / 3):.2f}" == "0.67"


def test_structs_keep_their_type_and_fields_write_through():
    host = np.array([([1, 2, 3, 4], 0.5, 7), ([5, 6, 7, 8], 1.5, 9)], PARTICLE)
    particles = xp.asarray(host)
    for each in (host, particles):
        each["mass"] *= 2
        each["position"] += 1
        each[0]["tag"] = -1
        each[1] = ([0, 0, 3, 4], 8, 9)
    assert_same(particles, host)
    assert xp.length(xp.to_vectors(particles["position"]))[1] == 5


def test_vectors_of_three_take_the_room_of_four():
    points = xp.asarray([[1, 2, 3], [4, 5, 6]], xp.vector_dtype("f4", 3))
    assert (points.shape, points.itemsize) == ((2,), 16)
    assert pickle.loads(pickle.dumps(points * 2)).tolist() == [[2, 4, 6], [8, 10, 12]]
