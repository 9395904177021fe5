"""Signals, Ctrl-C and fork. Each program runs in a new interpreter, and one that is not interrupted never ends."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PRELUDE = '''
import os, signal, sys, threading, time
import numpy as np
import lazy_array as xp

signal.signal(signal.SIGINT, signal.default_int_handler)
gate = np.zeros(1, np.int32)

def behind_gate(x):
    """The same values, from a kernel that does not end until the gate is open."""
    source = "float held(float x, ulong gate) { while (*(volatile global int*)gate == 0) {} return x; }"
    return xp.cl_function(source, "held", "float32", ["float32", "uint64"])(x, np.uint64(gate.ctypes.data))

def soon(number):
    threading.Timer(0.15, os.kill, (os.getpid(), number)).start()

def is_interrupted(call, number=signal.SIGINT, exception=KeyboardInterrupt):
    try:
        soon(number)
        call()
    except exception:
        return True
    return False

def blocked_array(size=4):
    x = behind_gate(xp.asarray(np.ones(size, np.float32)))
    xp.eval(x)
    return x
'''

# The compiler waits at the pipe until somebody has opened and closed it.
STUCK_COMPILE = """
xp.set_cache_dir("")
os.mkfifo("slow.h")
source = f'#include "{os.getcwd()}/slow.h"\\nfloat twice(float x) {{ return 2 * x; }}'
y = xp.cl_function(source, "twice", "float32", ["float32"])(xp.asarray(np.ones(3, np.float32)))

def await_compiler():
    return os.open("slow.h", os.O_WRONLY)

def release_compiler(pipe):
    open("empty.h", "w").close()
    os.replace("empty.h", "slow.h")
    os.close(pipe)
"""


@pytest.fixture
def run(tmp_path):
    def output_of(*parts, status=0, **settings):
        result = subprocess.run(
            [sys.executable, "-c", PRELUDE + "".join(map(textwrap.dedent, parts))],
            cwd=tmp_path,
            env={**os.environ, "LAZY_ARRAY_DEVICE": "cpu", **settings},
            capture_output=True,
            text=True,
            timeout=300,
            start_new_session=True,
        )
        assert result.returncode == status, result.stderr
        assert status != 0 or result.stderr == ""
        return result.stdout.split()

    return output_of


def test_the_programs_handlers_run_after_the_first_use(run):
    program = """
        numbers = signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGFPE
        for number in numbers:
            signal.signal(number, lambda number, _: print(number in numbers))
        float(xp.asarray(np.ones(9)).sum())
        for number in numbers:
            signal.raise_signal(number)
    """
    assert run(program) == ["True"] * 6


def posing_as_gpu(folder):
    """Settings under which PoCL is taken for a GPU, whose waits poll."""
    source = Path(__file__).with_name("mock_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "mock.so", source, "-ldl"], check=True)
    settings = {"LD_PRELOAD": str(folder / "mock.so"), "POCL_DEVICES": "pthread pthread", "MOCK_GPU": "1"}
    return settings | {"LAZY_ARRAY_DEVICE": "Mock", "LAZY_ARRAY_TRUST_DRIVER": "1"}


@pytest.mark.parametrize("is_gpu", [False, True])
def test_ctrl_c_ends_each_kind_of_wait_and_the_arrays_stay_usable(run, tmp_path, is_gpu):
    program = """
        is_cpu = not xp.current_device().is_gpu
        waits = [
            lambda x: x[:2].tolist(), xp.asnumpy, lambda x: np.asarray(x, copy=False if is_cpu else None),
            lambda x: xp.synchronize(),
        ]
        if not is_cpu:  # A CPU's transfers wait only for the kernels that use their arrays.
            waits += [lambda x: xp.asarray([0.5, 2]).tolist(), lambda x: xp.asarray(np.ones(99_999))]
        x = blocked_array(50_000)
        print(*(is_interrupted(lambda: wait(x)) for wait in waits))
        gate[0] = 1
        print(np.array_equal(xp.asnumpy(x), np.ones(50_000)))
    """
    assert run(program, **(posing_as_gpu(tmp_path) if is_gpu else {})) == ["True"] * (7 if is_gpu else 5)


@pytest.mark.parametrize("step", ["x = x + 1", "x = x + 1; xp.eval(x)", "x[1:3] += 1"])
def test_ctrl_c_ends_a_loop_that_never_reads(run, step):
    program = f"""
        def loop(x, rounds):
            global latest
            for _ in range(rounds):
                latest = x
                {step}
            return x

        gate[0] = 1
        xp.asnumpy(loop(blocked_array(), 400))
        gate[0] = 0
        x = blocked_array()
        print(is_interrupted(lambda: loop(x, 10**12)))
        gate[0] = 1
        print(latest[1].item() == latest[2].item() > 1)
    """
    assert run(program) == ["True", "True"]


def test_a_loop_over_a_large_array_queues_little_ahead(run):
    program = """
        def loop(x, rounds):
            for _ in range(rounds):
                x = x + 1
            return x

        gate[0] = 1
        xp.eval(loop(blocked_array(1 << 21), 200))
        xp.synchronize()
        gate[0] = 0
        x = blocked_array(1 << 21)
        before = xp.stats().kernels_launched
        print(is_interrupted(lambda: loop(x, 10**12)), xp.stats().kernels_launched - before <= 3)
    """
    assert run(program) == ["True", "True"]


def test_a_handler_runs_during_a_wait_and_may_raise_or_use_arrays(run):
    program = """
        def give_up(*_):
            raise TimeoutError

        def checkpoint(*_):
            gate[0] = 1
            print(x.tolist() == [1] * 4)

        signal.signal(signal.SIGALRM, give_up)
        signal.signal(signal.SIGUSR1, checkpoint)
        x = blocked_array()
        print(is_interrupted(x.tolist, signal.SIGALRM, TimeoutError))
        soon(signal.SIGUSR1)
        print(x.tolist() == [1] * 4)
    """
    assert run(program) == ["True"] * 3


def test_the_process_exits_with_its_status_while_interrupted_work_runs(run):
    program = """
        borrowed = xp.asarray(np.ones(4, np.float32), copy=False)
        x = behind_gate(borrowed)
        xp.eval(x)
        print(is_interrupted(x.tolist))
        del borrowed
        sys.exit(3)
    """
    assert run(program, status=3) == ["True"]
    assert run("blocked = blocked_array(); soon(signal.SIGINT); blocked.tolist()", status=-signal.SIGINT) == []


def test_ctrl_c_ends_a_compile(run):
    interrupt = """
        pipes = []
        threading.Thread(target=lambda: (pipes.append(await_compiler()), os.kill(os.getpid(), signal.SIGINT))).start()
        try:
            y.tolist()
        except KeyboardInterrupt:
            print("interrupted")
    """
    go_on = "release_compiler(pipes[0]); print(*y.tolist())"
    assert run(STUCK_COMPILE, interrupt, go_on) == ["interrupted", "2.0", "2.0", "2.0"]
    assert run("os.remove('slow.h')", STUCK_COMPILE, interrupt) == ["interrupted"]


def test_signals_to_the_whole_process_group_fail_no_compile(run, tmp_path):
    program = """
        def pester():
            while True:
                for number in numbers:
                    os.killpg(0, number)
                time.sleep(0.002)

        xp.current_device()
        numbers = signal.SIGINT, signal.SIGTERM, signal.SIGUSR1
        for number in numbers:
            signal.signal(number, lambda *_: None)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        threading.Thread(target=pester, daemon=True).start()
        print(*(xp.asarray(np.ones(2)) * 2).tolist(), flush=True)
        os._exit(0)
    """
    empty = {"POCL_CACHE_DIR": str(tmp_path / "driver"), "LAZY_ARRAY_CACHE_DIR": str(tmp_path / "ours")}
    assert run(program, **empty) == ["2.0", "2.0"]


def test_a_forked_pool_that_is_sent_arrays_raises(run):
    program = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)

        def total(values):
            return float(values.sum())

        parts = [xp.asarray([1.0, 2.0]), xp.asarray([3.0, 4.0])]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for function in (total, xp.negative):
                try:
                    pool.map(function, parts)
                except Exception as failure:
                    print("do not survive fork" in str(failure))
    """
    assert run(program) == ["True", "True"]


def test_a_failed_compile_prints_nothing(run):
    program = """
        y = xp.cl_function("float broken(float x) { return missing; }", "broken", "float32", ["float32"])(xp.ones(2))
        for _ in range(2):
            try:
                y.tolist()
            except xp.CompileError as failure:
                print("missing" in str(failure))
    """
    assert run(program) == ["True", "True"]
