"""Whole kernels in OpenCL C, PyOpenCL's buffers and queues, and compiling ahead of time."""

import lazy_array as xp
import numpy as np
import pyopencl
import pyopencl.array
import pytest
from lazy_array import opencl

SOURCE = """
kernel void mirror(global float* out, global const float* in, float factor, local float* tile) {
    const size_t own = get_local_id(0);
    tile[own] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = factor * tile[get_local_size(0) - 1 - own];
}
"""
MIRROR = xp.kernel(SOURCE, "mirror")


def mirror(out, values):
    MIRROR(8, out, values, xp.float32(2), xp.local_memory(16), local_size=4)


def test_a_kernel_writes_to_its_array_and_to_no_other():
    out, values = xp.zeros(8, "f4"), xp.arange(8, dtype="f4")
    twin, later = out.copy(), out + 1
    mirror(out, values)
    assert out.tolist() == [6, 4, 2, 0, 14, 12, 10, 8] and not twin.any() and (later == 1).all()
    mirror(values, values)
    assert values.tolist() == out.tolist()


def test_views_take_writes_and_are_read_in_row_major_order():
    table = xp.zeros((8, 2), "f4")
    mirror(table[:, 1], xp.broadcast_to(xp.arange(4, dtype="f4"), (2, 4)))
    assert table.T.tolist() == [[0] * 8, [6, 4, 2, 0] * 2]
    columns = xp.zeros((2, 4), "f4", order="F")
    mirror(columns, table[:, 1])
    assert columns.tolist() == [[0, 4, 8, 12]] * 2


def test_a_bad_argument_or_source_names_the_cause():
    with pytest.raises(TypeError, match=r"mirror: .*such as float32\(2\); not float"):
        MIRROR(8, xp.zeros(8, "f4"), xp.zeros(8, "f4"), 2.0, xp.local_memory(16))
    with pytest.raises(xp.CompileError, match="undeclared"):
        xp.kernel("kernel void f(global int* a) { a[0] = y; }", "f")(1, xp.zeros(1, "i4"))


def test_pyopencl_works_in_our_buffer_and_we_in_its():
    ours = xp.arange(8, dtype="f4") * 3
    theirs = opencl.to_pyopencl(ours)
    assert theirs.get().tolist() == ours.tolist()
    theirs.set(np.ones(8, "f4"))
    ours[:2] += 4
    assert theirs.get().tolist() == [5, 5, 1, 1, 1, 1, 1, 1]
    assert opencl.from_pyopencl(theirs).device == xp.current_device()


def test_the_applications_queue_becomes_a_device():
    queue = pyopencl.CommandQueue(pyopencl.Context([opencl.queue_of().device]))
    theirs = pyopencl.array.to_device(queue, np.arange(6, dtype="f4").reshape(2, 3))
    ours = opencl.from_pyopencl(theirs)
    assert ours.device == opencl.adopt(queue) != xp.current_device() and opencl.queue_of(ours.device) == queue
    ours *= 2
    assert theirs.get().tolist() == [[0, 2, 4], [6, 8, 10]]
    with pytest.raises(ValueError, match="row-major"):
        opencl.from_pyopencl(theirs.T)
    with pytest.raises(ValueError, match="no view"):
        opencl.to_pyopencl(ours[1])


def test_what_is_precompiled_runs_in_strict_mode():
    def spread(a, b):
        return xp.arctan2(a, b[:, None] - 5).max(axis=0)

    a, b = xp.asarray(np.ones((40, 24), "f4")), xp.asarray(np.ones(40, "f4"))
    xp.set_strict(True)
    try:
        with pytest.raises(xp.CompileError):
            xp.precompile(lambda x: xp.arccosh(x).prod(axis=0) ** xp.tan(x), ((7, 9), "f2"))
        xp.set_strict(False)
        xp.precompile(spread, a, (40, "f4"))
        xp.set_strict(True)
        np.testing.assert_allclose(spread(a, b), np.full(24, np.arctan2(1, -4)), 1e-6)
    finally:
        xp.set_strict(False)


def test_the_caches_settings_read_back(tmp_path):
    limit, folders = xp.cache_limit(), xp.read_only_cache_dirs()
    try:
        xp.set_cache_limit(3 << 30)
        xp.set_read_only_cache_dirs([tmp_path])
        assert (xp.cache_limit(), xp.read_only_cache_dirs()) == (3 << 30, (str(tmp_path),))
    finally:
        xp.set_cache_limit(limit)
        xp.set_read_only_cache_dirs(folders)
