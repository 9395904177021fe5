"""Whole processes: compiles in the background, strict mode's host, and life without a driver."""

import os
import pty
import subprocess
import sys
import textwrap
import time

import pytest

START = """
import os, time
import numpy as np, lazy_array as xp

values = np.random.default_rng(0).normal(size=3_000_000).astype("f4")
x = xp.asarray(values)

def work():
    return float(xp.tanh(x).sum())

def until_launched(step):
    results = {step()}
    while xp.stats().kernels_launched == 0:
        time.sleep(0.02)
        results.add(step())
    return results
"""


@pytest.fixture
def environment(tmp_path):
    usual = {name: value for name, value in os.environ.items() if not name.startswith("LAZY_ARRAY_")}
    return usual | {"LAZY_ARRAY_DEVICE": "cpu", "LAZY_ARRAY_CACHE_DIR": str(tmp_path / "cache")}


@pytest.fixture
def run(environment):
    def run(program, start=START, **settings):
        command = [sys.executable, "-c", start + textwrap.dedent(program)]
        result = subprocess.run(command, env=environment | settings, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stderr
        return result

    return run


def test_large_work_starts_on_the_host_and_moves_to_its_kernel_unseen(run):
    program = """
        first = work()
        print(xp.stats().host_evaluations, xp.stats().kernels_launched, until_launched(work) == {first})
        print(xp.stats().kernels_compiled, abs(first - np.tanh(values.astype("f8")).sum()) < 0.01)
    """
    result = run(program)
    assert (result.stdout, result.stderr) == ("1 0 True\n1 True\n", "")


def test_so_does_a_sort(run):
    program = """
        def step():
            return np.array_equal(xp.sort(x[:200_000]), np.sort(values[:200_000]))

        print(step(), xp.stats().kernels_launched, until_launched(step))
    """
    assert run(program).stdout == "True 0 {True}\n"


def test_a_short_program_ends_up_with_its_kernel(run, tmp_path):
    # Capturing the output would wait for a worker that kept it open, and the first run would then leave a kernel.
    program = """
        work()
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            print(xp.stats().kernels_loaded, xp.stats().host_evaluations)
    """
    assert run(program).stdout == "0 1\n"
    deadline = time.monotonic() + 300
    while run(program).stdout != "1 0\n":
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_a_fork_during_a_compile_harms_neither_side(run):
    program = """
        first = work()
        if os.fork() == 0:
            try:
                work()
            except xp.DeviceError:
                os._exit(7)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.wait()[1]), until_launched(work) == {first})
    """
    assert run(program).stdout == "7 True\n"


def test_a_failed_compile_is_reported_once(run):
    program = """
        os.environ["OCL_ICD_VENDORS"] = os.environ["OCL_ICD_FILENAMES"] = os.devnull
        xp.set_log(False)
        log = os.memfd_create("errors")
        os.dup2(log, 2)
        while os.fstat(log).st_size == 0:
            results = {work(), float(xp.exp(x).sum()) > 0}
        for _ in range(20):
            assert {work(), float(xp.exp(x).sum()) > 0} == results
        print(os.pread(log, 10_000, 0).decode(), xp.stats().kernels_launched)
    """
    output = run(program).stdout
    assert output.count("in the background failed: a new process does not find the device") == 1
    assert output.endswith("\n 0\n")


def test_without_a_cache_a_busy_kernel_is_compiled_in_the_end(run):
    assert run("xp.set_cache_dir(''); print(len(until_launched(work)))").stdout == "1\n"


def test_strict_mode_can_leave_missing_kernels_to_the_host(run):
    program = """
        print(abs(work() - np.tanh(values.astype("f8")).sum()) < 0.01, np.array_equal(xp.sort(x), np.sort(values)))
        print(np.allclose(xp.fft.fft(x[:30_000]), np.fft.fft(values[:30_000]), atol=1e-3), xp.stats().kernels_compiled)
    """
    result = run(program, LAZY_ARRAY_STRICT="host")
    assert result.stdout == "True True\nTrue 0\n"
    assert result.stderr.count("the host runs the work of missing kernels") == 1


def test_small_work_opens_no_context(run):
    program = """
        import os
        import lazy_array as xp

        def threads():
            return len(os.listdir("/proc/self/task"))

        xp.current_device()
        before = threads()
        a = xp.arange(1000.0)
        a[::2] = xp.sqrt(a[1::2])
        print(int(xp.argsort(a)[-1]), threads() <= before, xp.stats().kernels_launched)
    """
    result = run(program, start="", LAZY_ARRAY_LOG="1")
    assert result.stdout == "999 True 0\n"
    assert all("ran on the host" in line for line in result.stderr.splitlines())


@pytest.mark.parametrize(("use", "warnings"), [("always", 0), ("auto", 1)])
def test_no_driver_is_needed(run, use, warnings):
    program = """
        print(xp.current_device().name, np.array_equal(xp.sort(x[:9000]), np.sort(values[:9000])), work() == work())
    """
    nowhere = {"OCL_ICD_VENDORS": os.devnull, "OCL_ICD_FILENAMES": os.devnull, "LAZY_ARRAY_DEVICE": ""}
    result = run(program, LAZY_ARRAY_HOST=use, **nowhere)
    assert result.stdout == "host True True\n"
    assert result.stderr.count("no OpenCL device found") == len(result.stderr.splitlines()) == warnings


def test_a_fork_is_harmless_where_no_driver_starts(run):
    program = """
        first = work()
        if os.fork() == 0:
            os._exit(6 if work() == first else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run(program, LAZY_ARRAY_HOST="always").stdout == "6\n"


def test_a_terminal_shows_a_long_wait_for_the_compiler(environment, tmp_path):
    program = (
        START
        + """
start = time.monotonic()
terms = x[:100]
while time.monotonic() < start + 3:
    terms = xp.sin(terms) + 1
    float(terms.sum())
    terms = x[:100]
    for _ in range(xp.stats().kernels_compiled):
        terms = xp.cos(terms)
"""
    )
    leader, follower = pty.openpty()
    settings = {"LAZY_ARRAY_HOST": "never", "POCL_CACHE_DIR": str(tmp_path / "driver")}
    subprocess.run([sys.executable, "-c", program], env=environment | settings, stderr=follower, check=True)
    shown = os.read(leader, 1 << 16)
    assert b"lazy_array: compiling kernel " in shown
    assert b"\n" not in shown and shown.endswith(b"\r\x1b[K")
