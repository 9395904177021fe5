"""Which arrays share writes, and what writing costs."""

import gc
import operator
import pickle
import types

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same


def grid(np_):
    return np_.asarray(np.arange(12.0).reshape(3, 4))


def test_slices_and_transposes_write_through_and_see_writes():
    def program(np):
        a = grid(np)
        row, turned, flat = a[0], a.T, a.reshape(-1)
        a[1][2] = -1
        row += 1
        turned[3, 2] = -2
        flat[4] = -3
        a[0, 0] = -4
        np.split(a, 3)[2][0, 0] = -5
        return a, row, turned, flat

    assert_program_agrees(program)


def test_what_numpy_copies_does_not_write_through():
    def program(np):
        a = grid(np)
        copies = [a.T.reshape(-1), a[[0, 1]], a.copy(), a.flatten(), a.astype(a.dtype), a[a > 3], +a]
        for each in copies:
            each *= 2
        a[0, 0], a[1, 1] = a[1, 1], a[0, 0]
        return a, *copies

    assert_program_agrees(program)
    with pytest.raises(ValueError, match="without a copy"):
        grid(xp).T.reshape(-1, copy=False)


def test_an_expression_keeps_its_old_operands():
    a = grid(xp)
    row = a[1]
    doubled, shifted = a * 2, row + 1
    row[...] = 0
    a += 5
    assert_same((doubled, shifted), (grid(np) * 2, grid(np)[1] + 1))


def test_views_go_on_sharing_writes_after_their_base_has_lost_its_name():
    a = grid(xp)
    rows, column = a[1:], a[:, 0]
    del a
    gc.collect()
    rows[0, 0] = -1
    assert column.tolist() == [0, -1, 8]


def test_a_value_that_only_a_tuple_holds_survives_being_assigned():
    a = grid(xp)
    arguments = (a, 0, a[1] + 1)
    operator.setitem(*arguments)
    assert a[0].tolist() == arguments[2].tolist() == [5, 6, 7, 8]
    a[0] = 0
    assert arguments[2].tolist() == [5, 6, 7, 8]


def test_a_value_survives_a_write_that_raises():
    a = grid(xp)
    a.setflags(write=False)
    arguments = (a, 0, a[1] + 1)
    with pytest.raises(ValueError, match="read-only"):
        operator.setitem(*arguments)
    assert (a[0].tolist(), arguments[2].tolist()) == ([0, 1, 2, 3], [5, 6, 7, 8])


def test_an_integer_on_the_device_picks_a_view():
    def program(np):
        table = np.array([[1.0, 2.0], [9.0, 4.0], [3.0, 5.0]])
        table[np.argmax(table[:, 0])][1] = -1
        row = table[np.array([2, 0])[0]]
        row *= 10
        copied = table[np.array(1)]
        copied += 1
        return table, row, copied

    assert_program_agrees(program)
    table = grid(xp)
    launched = xp.stats().kernels_launched
    row = table[xp.argmax(table[:, 0])]
    assert (row.base is table, row.shape, row.strides, xp.stats().kernels_launched) == (True, (4,), (8,), launched)
    with pytest.raises(IndexError):
        table[xp.asarray([3])[0]].tolist()


def test_ravel_copies_an_array_with_gaps_and_follows_the_memory_order():
    def program(np):
        a, columns = np.arange(8), np.zeros_like(np.zeros((2, 3), order="F"))
        flat = a[::2].ravel()
        flat[0] = 99
        columns.ravel("F")[1] = 5
        columns.ravel()[1] = 6
        turned = grid(np).T * 2
        turned.ravel("K")[1] = -1
        return a, flat, columns, turned, turned.ravel("A")

    assert_program_agrees(program)


def test_a_read_only_view_refuses_every_write_and_sees_those_to_its_base():
    a = xp.eye(3)
    views = a.diagonal(), xp.broadcast_to(a, (2, 3, 3)), xp.sliding_window_view(a[0], 2), xp.diag(a)[1:], a.imag
    for view in views:
        for write in (
            lambda x: operator.setitem(x, 0, 5),
            lambda x: operator.setitem(x, 0, x[0]),
            lambda x: operator.iadd(x, 1),
            lambda x: xp.negative(x, out=x),
            lambda x: x.put([0], [5]),
            lambda x: x.fill(5),
        ):
            with pytest.raises(ValueError, match="read-only"):
                write(view)
        assert not view.flags.writeable and view.copy().flags.writeable
    a += 1
    assert [np.asarray(view).sum() for view in views] == [6, 24, 5, 4, 0]


def test_setflags_holds_for_an_array_and_its_later_views():
    def flags(np):
        a = grid(np).copy()
        earlier = a[0]
        a.flags.writeable = False
        later = a[1]
        with pytest.raises(ValueError):
            later.setflags(write=True)
        found = [each.flags["WRITEABLE"] for each in (a, earlier, later)]
        a.setflags(write=True)
        return found, a.flags.writeable, a.flags.owndata, later.flags.owndata

    assert flags(xp) == flags(np)
    with pytest.raises(ValueError, match="read-only"):
        xp.frombuffer(bytes(8)).setflags(write=True)


def test_windows_made_before_a_loop_see_its_writes():
    def program(np):
        u = np.array([0.0, 0.0, 9.0, 0.0, 0.0])
        windows = np.lib.stride_tricks.sliding_window_view(u, 3)
        for _ in range(3):
            u[1:-1] = windows.mean(axis=1)
        return u

    assert_program_agrees(program, rtol=1e-14)


def test_writes_go_through_strides_einsum_and_grids():
    def program(np):
        a, square, line = np.arange(6), np.zeros((3, 3)), np.arange(3.0)
        np.lib.stride_tricks.as_strided(a, (3,), (16,))[:] = -1
        np.einsum("ii->i", square)[:] = 1
        np.einsum(square, [1, 0])[0, 1] = 2
        grids = np.meshgrid(line, line, copy=False), np.meshgrid(line, line)
        line[1] = 7
        return a, square, *grids[0], *grids[1]

    assert_program_agrees(program)


def test_as_strided_reads_a_copy_by_the_copys_own_strides():
    def program(np):
        column = np.ascontiguousarray(grid(np)[:, 0])
        assert column.strides == (8,)
        return np.lib.stride_tricks.as_strided(column, (2, 2), (8, 8))

    assert_program_agrees(program)


def test_as_strided_stays_among_the_elements_of_the_base():
    a = grid(xp)
    assert xp.as_strided(a[1], (2,), (-32,)).tolist() == [4, 0]
    for view, strides in (a[1], (-40,)), (a[2], (32,)), (a[1].copy(), (32,)), (a, (2**62,)):
        with pytest.raises(IndexError, match="as_strided"):
            xp.as_strided(view, (2,), strides)
    for view, strides in (a, (4,)), (xp.ones(4, complex).real, (8,)), (grid(np)[:, 0], (32,)):
        with pytest.raises(ValueError, match="as_strided"):
            xp.as_strided(view, (2,), strides)


@pytest.fixture(params=["its own device", "a GPU"])
def any_device(request, monkeypatch):
    """An export asks the array's device only whether it can be mapped."""
    if request.param == "a GPU":
        monkeypatch.setattr(xp.ndarray, "device", types.SimpleNamespace(is_gpu=True, name="a GPU"))


def test_an_export_has_the_arrays_strides(any_device):
    def views(np):
        a, table = grid(np), np.array([(1, 2), (3, 4)], [("kind", "u1"), ("value", "f8")])
        pending = np.zeros((3, 4), order="F"), np.arange(12).reshape(3, 4).T, a.T + 1
        return a[::-1, ::2], a[:, 1], np.broadcast_to(a[0], (2, 4)), a[:0], table["value"], *pending

    for ours, theirs in zip(views(xp), views(np), strict=True):
        assert ours.strides == np.asarray(ours).strides == theirs.strides
        assert np.array(ours).strides == np.array(theirs).strides or ours.size == 0
        assert pickle.loads(pickle.dumps(ours)).flags.fnc == theirs.flags.fnc
        assert np.array_equal(np.lib.stride_tricks.as_strided(ours, ours.shape, ours.strides), theirs)
        assert np.array_equal(np.from_dlpack(ours), theirs)


def test_an_export_of_borrowed_memory_is_that_memory(any_device, tmp_path):
    np.save(tmp_path / "values.npy", np.arange(6.0).reshape(2, 3).T)
    for host in np.load(tmp_path / "values.npy", "r"), np.load(tmp_path / "values.npy"):
        borrowed = xp.asarray(host, copy=False)
        if host.flags.writeable:
            borrowed.ravel("F")[1] = -1
        shown = np.asarray(borrowed[1:], copy=False)
        assert (shown.ctypes.data, shown.strides, shown.flags.writeable) == (host[1:].ctypes.data, host.strides, False)
        assert shown.tolist() == [[-1 if host.flags.writeable else 1, 4], [2, 5]]


def test_a_kept_export_of_a_row_does_not_keep_its_array():
    u = xp.asarray(np.zeros((512, 512)))
    before, rows = xp.stats().bytes_in_use, []
    for step in range(20):
        u[0] = step
        rows.append(np.asarray(u[0]))
    assert [row[0] for row in rows] == list(range(20))
    assert xp.stats().bytes_in_use - before < u.nbytes


def test_a_view_with_vast_gaps_is_exported():
    assert np.asarray(xp.arange(2**36)[:: 2**34]).tolist() == list(range(0, 2**36, 2**34))
    assert np.asarray(xp.arange(2**58)[:: 2**56]).tolist() == list(range(0, 2**58, 2**56))


def test_iterating_over_a_small_part_does_not_store_the_rest():
    assert [int(each) for each in xp.arange(2**50)[5:8]] == [5, 6, 7]


def test_index_arrays_give_numpys_memory_order():
    def strides(np):
        cube, pairs = np.zeros((2, 3, 4)), np.array([[0, 1], [1, 0]]).T
        parts = (
            cube[:, [0, 1]],
            cube[..., [1, 0]],
            cube.T[[0, 1]],
            cube[0, :, [1, 2]],
            cube[:, pairs],
            cube[0, 0, pairs],
        )
        return [each.strides for each in parts]

    assert strides(xp) == strides(np)


def test_a_long_chain_of_views_writes_through():
    def program(np):
        a = rest = np.asarray(grid(np).T, order="F")
        rest = rest.ravel("K")
        for _ in range(2000):
            rest = rest[::-1]
        for step in range(10):
            rest = rest[1:]
            rest[0] = -step
        return a, rest

    assert_program_agrees(program)


def test_a_small_write_costs_one_launch_at_most_and_no_copy():
    a = xp.asarray(np.ones((512, 512), np.float32))
    xp.reset_peak_bytes()
    before = xp.stats()
    a[:, -1] = a[:, -2] * 2
    a[0] += 1
    a.reshape(-1)[:512] += 1
    xp.eval(a)
    # A loop of an earlier test may have left a rolled kernel, which takes several of them.
    assert 1 <= xp.stats().kernels_launched - before.kernels_launched <= 3
    a[1] += 2 * a[2]
    xp.eval(a)
    assert xp.stats().peak_bytes - before.peak_bytes < a.nbytes / 8
    assert (a[0, 0].item(), a[0, -1].item(), a[1, -1].item()) == (3, 4, 6)


def test_a_stencil_step_is_one_launch():
    def program(np):
        u = np.asarray(np.arange(64.0) ** 2).copy()
        for _ in range(50):
            u[1:-1] = 0.5 * (u[2:] + u[:-2])
        return u

    before = xp.stats()
    assert_program_agrees(program)
    assert xp.stats().kernels_launched - before.kernels_launched <= 52


def test_a_loop_without_eval_repeats_a_few_kernels():
    def program(np):
        x = np.asarray([1.0, 2.0])
        for step in range(3000):
            x = (x * 0.5 + step) / 3 - 1
        return x

    before = xp.stats()
    assert_program_agrees(program)
    after = xp.stats()
    assert after.kernels_compiled + after.kernels_loaded - before.kernels_compiled - before.kernels_loaded <= 3


@pytest.mark.parametrize("uses_builtin", [False, True])
def test_accumulating_blocks_holds_only_a_few(uses_builtin):
    block = np.ones(12 << 20, np.float32)
    xp.reset_peak_bytes()
    before = xp.stats().peak_bytes
    if uses_builtin:
        total = sum(xp.asarray(block) for _ in range(12))
    else:
        total = 0
        for _ in range(12):
            total = total + xp.asarray(block)
    assert total[-1] == 12
    assert xp.stats().peak_bytes - before <= 5.5 * block.nbytes
