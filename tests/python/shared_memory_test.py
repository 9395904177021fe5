"""A write to what looks like shared memory arrives, or raises."""

import array
import ctypes
import mmap
import types

import lazy_array as xp
import numpy as np
import pytest

WRITES = [
    lambda x: x.__setitem__(0, 7),
    lambda x: x[1:].__iadd__(1),
    lambda x: xp.add(x, x, out=x),
    lambda x: xp.put(x, [0], [7]),
    lambda x: x.sort(),
]
IS_READ_ONLY, IS_COPIED = 1, 2


def assert_refuses_writes(make):
    x = make()
    before = x.tolist()
    for write in WRITES:
        with pytest.raises(ValueError, match="read-only"):
            write(x)
    part = make()[1:]
    with pytest.raises(ValueError, match="read-only"):
        part += 1
    own = x.copy()
    own[0] = 7
    assert (x.tolist(), own.tolist()) == (before, [7, *before[1:]])


@pytest.fixture
def mapped(tmp_path):
    np.save(tmp_path / "values.npy", np.zeros(3))
    return np.load(tmp_path / "values.npy", "r+")


def test_a_copy_of_a_file_or_a_buffer_refuses_writes(mapped):
    for source in (mapped, mapped[::-1], bytearray(3), array.array("d", [1, 2]), mmap.mmap(-1, 3)):
        assert_refuses_writes(lambda source=source: xp.asarray(source))
    assert_refuses_writes(lambda: xp.frombuffer(bytearray(16)))
    assert_refuses_writes(lambda: xp.from_dlpack(np.zeros(3)))
    assert_refuses_writes(lambda: xp.asarray(np.frombuffer(bytes(16)), copy=False))
    assert_refuses_writes(lambda: xp.load(mapped.filename, mmap_mode="r"))
    with pytest.raises(ValueError, match="no write to the array reaches the file"):
        xp.load(mapped.filename, mmap_mode="r+")


def test_what_is_a_copy_in_numpy_too_takes_writes(mapped):
    plain = np.zeros(3)
    for x in (
        xp.asarray(plain),
        xp.array(mapped),
        xp.asarray(mapped, "f4"),
        xp.asarray(mapped.copy()),
        xp.asarray(bytearray(3), "f8"),
        xp.from_dlpack(plain, copy=True),
        xp.load(mapped.filename, mmap_mode="c"),
    ):
        x[0] = 7
        assert x.tolist() == [7, 0, 0]
    assert not plain.any() and not mapped.any()


def test_a_write_reaches_a_mapped_file_that_is_shared_or_an_output(mapped):
    mapped += xp.ones(3)
    assert np.load(mapped.filename).tolist() == [1, 1, 1]
    if not xp.current_device().is_gpu:
        xp.asarray(mapped, copy=False)[1:] = 7
        xp.synchronize()
        assert np.load(mapped.filename).tolist() == [1, 7, 7]


def test_a_library_that_fills_an_output_argument_is_refused():
    def fill(output):
        np.asarray(output)[...] = 1

    with pytest.raises(ValueError, match="read-only"):
        fill(xp.zeros(4))


@pytest.fixture(params=["its own device", "a GPU"])
def exported(request, monkeypatch):
    x = xp.asarray([1, 2, 3])
    if request.param == "a GPU":
        monkeypatch.setattr(xp.ndarray, "device", types.SimpleNamespace(is_gpu=True, name="a GPU"))
    return x


def test_numpy_gets_a_read_only_array_unless_it_asks_for_a_copy(exported):
    shown = np.asarray(exported)
    assert not shown.flags.writeable
    assert np.shares_memory(shown, np.asarray(exported)) != exported.device.is_gpu
    for own in (np.array(exported), xp.asnumpy(exported)):
        own[0] = 7
    exported[1] = 8
    assert (shown.tolist(), exported.tolist()) == ([1, 2, 3], [1, 8, 3])


def flags_and_device(capsule):
    """Two members of the DLManagedTensorVersioned in a capsule."""
    address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    start = address_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    return ctypes.c_uint64.from_address(start + 24).value, tuple((ctypes.c_int32 * 2).from_address(start + 40))


def test_a_capsule_is_on_the_device_that_the_array_names_and_marks_a_copy(exported):
    device = exported.__dlpack_device__()
    assert flags_and_device(exported.__dlpack__(max_version=(1, 0))) == (IS_READ_ONLY, device)
    assert flags_and_device(exported.__dlpack__(max_version=(1, 0), dl_device=device, copy=True)) == (IS_COPIED, device)
    assert np.from_dlpack(exported).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "write",
    [
        lambda np, a, i: a.put(np.array([1, i]), [-1, -2]),
        lambda np, a, i: np.add.at(a, np.array([0, 0, i]), 5),
        lambda np, a, i: a.__setitem__((np.array([2, i]), 1), -3),
    ],
)
def test_index_arrays_write_to_shared_memory_in_any_order(write):
    expected, memory = (np.arange(12.0).reshape(3, 4).T for _ in range(2))
    shared = xp.asarray(memory, copy=False)
    write(np, expected, 3)
    write(xp, shared, 3)
    xp.synchronize()
    assert np.array_equal(memory, expected)
    with pytest.raises(IndexError):
        write(xp, shared, 99)
    xp.synchronize()
    assert np.array_equal(memory, expected) and shared.tolist() == expected.tolist()
