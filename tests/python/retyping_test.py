"""Views of another type, shapes that are assigned, and which arrays share memory, beside NumPy's."""

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees

POINT = np.dtype([("x", "f4"), ("n", "i2"), ("m", "u2")])


@pytest.fixture(params=["never", "always"], autouse=True)
def tier(request):
    xp.set_host(request.param)
    yield
    xp.set_host("never")


def test_stored_and_pending_bytes_read_as_any_type():
    def program(np):
        stored = np.asarray([[1.5, -2.25, 1e-310, 3e9], [0.0, -0.0, 7, 1 / 3]])
        views = [each.view(to) for each in (stored, stored * 1.0) for to in ("u1", "i4", "c16", "M8[s]")]
        halves = np.arange(0, 0x7C01, 7, dtype="u2")
        return (
            *views,
            stored.view(POINT)["n"],
            stored.T.view("u8"),
            (halves | 0x8000).view("f2"),
            (halves.view("f2") * 1).view("u2"),
        )

    assert_program_agrees(program)


def test_writes_go_both_ways():
    def program(np):
        z = np.asarray([1 + 2j, 3 + 4j, 5 + 6j])
        parts, bits = z.view("f8"), z[1:].view("u8")
        before = parts + 0
        parts[::2] *= 2
        bits[1] ^= 1 << 63
        z[0] = 9j
        words = np.zeros((2, 2), "u4")
        words[1].view("u1")[2:5] = 255
        return z, parts, bits, before, words

    assert_program_agrees(program)


def test_a_write_through_a_type_that_loses_bits_leaves_the_other_elements_alone():
    def program(np):
        signalling, counts = np.asarray([0x7C01, 1, 0xFD55], "u2"), np.asarray([7, 0, 200], "u1")
        signalling.view("f2")[1] = 2
        counts.view(bool)[1] = True
        return signalling, counts

    assert_program_agrees(program)


def test_a_view_that_cannot_be_is_refused():
    a = xp.zeros((3, 3), "u1")
    with pytest.raises(ValueError, match="does not divide"):
        a.view("u2")
    with pytest.raises(ValueError, match="no gaps"):
        xp.zeros((4, 4), "u1")[:, ::2].view("u2")
    with pytest.raises(ValueError, match="read-only"):
        a.view("S3")[0] = b"abc"


def test_an_assigned_shape_keeps_the_old_views():
    def program(np):
        a = np.arange(12.0).copy()
        tail, turned = a[6:], a.reshape(3, 4).T
        a.shape = (2, -1)
        a[1, 0] = -1
        tail[1] = -2
        tail.shape = (3, 2)
        tail[2] += 100
        a.resize(4, 3)
        assert a.base is None and tail.base is a
        with pytest.raises(AttributeError):
            turned.shape = 12
        with pytest.raises(ValueError):
            a.shape = 5
        return a, tail, turned, a[1:3].sum(0)

    assert_program_agrees(program)


def test_shared_memory_is_where_writes_arrive():
    a, host = xp.zeros(6), np.zeros(6)
    over = xp.asarray(host, copy=False)
    assert xp.shares_memory(a, a[2:]) and xp.may_share_memory(a[::2], a[1::2]) and np.shares_memory(over[1:], host)
    assert not (xp.shares_memory(a[::2], a[1::2]) or xp.may_share_memory(a, a.copy()) or xp.shares_memory(a, host))
    assert not xp.shares_memory(over[:3], host[3:])
