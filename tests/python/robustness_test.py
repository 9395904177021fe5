"""Errors, threads and the end of the process."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import lazy_array as xp
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("statement", "error", "words"),
    [
        ("a + xp.ones(4)", ValueError, "do not broadcast"),
        ("a.sum(axis=2)", ValueError, "axis 2"),
        ("a[::0]", ValueError, "zero"),
        ("a['mass']", ValueError, "no field"),
        ("bool(a)", ValueError, "not one value"),
        ("del a[0]", ValueError, "deleted"),
        ("a & a", TypeError, "not defined"),
        ("a + 'text'", TypeError, "unsupported operand"),
        ("xp.ones(2, 'i1') + 300", TypeError, "does not fit"),
        ("xp.ones(2, int) + 2**70", TypeError, "64 bits"),
        ("xp.zeros(2.5)", TypeError, "integer"),
        ("xp._core.array_base.__new__(xp.ndarray)[0]", TypeError, "initialised"),
        ("xp.add(a, a, out=xp.ones(3, int))", TypeError, "does not fit"),
        ("a[3]", IndexError, "out of range"),
        ("a[2**70]", IndexError, "out of range"),
        ("a[1.0]", IndexError, "float"),
        ("a[[7]].tolist()", IndexError, "index"),
        ("xp.eval(xp.ones(2**45))", MemoryError, "bytes|iB"),
        ("xp.load(__file__)", OSError, "robustness_test"),
        ("xp.zeros(3, device='no such device')", OSError, "no such device"),
    ],
)
def test_an_error_has_its_python_type_and_names_its_cause(statement, error, words):
    with pytest.raises(error, match=words):
        exec(statement, {**globals(), "a": xp.asarray([1.0, 2.0, 3.0])})


def test_other_threads_run_during_a_compile_and_a_wait(tmp_path):
    """Nothing preempts this thread here, so the other can run only where the lock is given up."""
    may_run, has_run = threading.Event(), []
    interval, cache = sys.getswitchinterval(), xp.cache_dir()
    slow = xp.for_loop(xp.asarray([20_000_000]), np.float32(0), lambda i, x: x * 0.5 + 1)
    sys.setswitchinterval(1000)
    xp.set_cache_dir(tmp_path)
    try:
        for step in (lambda: xp.eval(slow), xp.synchronize):
            may_run.clear()
            thread = threading.Thread(target=lambda: may_run.wait() and has_run.append(True))
            thread.start()
            may_run.set()
            step()
            assert has_run.pop()
            thread.join()
    finally:
        sys.setswitchinterval(interval)
        xp.set_cache_dir(cache)


def test_threads_may_write_to_and_read_one_array():
    shared = xp.asarray(np.zeros((4, 64)))

    def work(row):
        for step in range(1, 101):
            shared[row] += 1
            assert np.asarray(shared)[row, 0] == step

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert np.asarray(shared).min() == 100


def test_threads_may_map_one_array_at_once():
    program = """if True:
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np, lazy_array as xp

        shared = xp.asarray(np.full(100_000, 7))
        print(*ThreadPoolExecutor(4).map(lambda _: min(np.asarray(shared)[5] for _ in range(3000)), range(4)))
    """
    # The driver's freed memory is overwritten, so that any use of it shows.
    environment = os.environ | {"MALLOC_PERTURB_": "9", "LAZY_ARRAY_HOST": "never"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "7 7 7 7\n"


def test_a_device_scope_places_new_arrays():
    queue = xp.current_device().new_queue()
    with xp.device_scope(queue):
        inside = xp.asarray([1.0])
    assert inside.device == queue != xp.asarray([1.0]).device
    assert xp.zeros_like(inside).device == xp.asarray([1.0]).to_device(queue).device == queue


def test_the_process_ends_cleanly_with_work_queued():
    program = "import lazy_array as xp, numpy; a = xp.asarray(numpy.ones(9), copy=False); b = (a + 1)[1:]; xp.eval(b)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_without_a_cache_pocl_generates_a_kernels_code_once(tmp_path):
    program = "import lazy_array as xp; xp.set_cache_dir(''); print(xp.arange(3).tolist())"
    settings = {"LAZY_ARRAY_DEVICE": "cpu", "LAZY_ARRAY_HOST": "never", "POCL_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings, text=True)
    assert output == "[0, 1, 2]\n"
    assert len(list(tmp_path.rglob("*.so"))) == 1
