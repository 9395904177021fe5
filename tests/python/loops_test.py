"""Loops whose launches are rolled, beside NumPy.

LAZY_ARRAY_TEST_PROGRAMS sets how many random loops run; the default is 4. A failure shows its program.
"""

import os
import subprocess
import sys
import textwrap
import tracemalloc
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from loop_programs import Loop

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from programs import PROGRAMS, agree  # noqa: E402

LOOPS = int(os.environ.get("LAZY_ARRAY_TEST_PROGRAMS", 4))
COMMAND = Path(xp.__file__).parents[2] / "tools/cli/lazy-array"
SWEEP = """
import sys, time
import numpy as np, lazy_array as xp

def sweep(module, rounds):
    a = module.array(np.random.default_rng(0).random((64, 4096)))
    for k in range(rounds):
        i = k % 63 + 1
        a[i] = a[i - 1] * 0.5 + a[i] * a[0] * 0.25
        a[i, 1:] = a[0, :-1] - a[i, 1:]
    return np.array(a)

def choose(module, rounds):
    # Each statement is too large for the host, and small enough to be rolled.
    costs, best = module.array(np.random.default_rng(0).random((256, 256))), module.zeros((200, 256), int)
    for k in range(rounds):
        best[k % 200] = (costs * (best[(k - 1) % 200, :, None] - k % 256)).argmax(axis=0)
    return np.array(best)

def counted(*arguments, loop=sweep):
    before = xp.stats()
    assert np.array_equal(loop(xp, *arguments), loop(np, *arguments))
    return xp.stats().kernels_launched - before.kernels_launched, xp.stats().host_evaluations - before.host_evaluations
"""


def launches_of(work):
    before = xp.stats().kernels_launched
    result = work()
    return xp.stats().kernels_launched - before, result


@pytest.fixture
def run(tmp_path):
    usual = {name: value for name, value in os.environ.items() if not name.startswith("LAZY_ARRAY_")}
    usual |= {"LAZY_ARRAY_DEVICE": "cpu", "LAZY_ARRAY_CACHE_DIR": str(tmp_path / "cache")}

    def run(program, **settings):
        is_source = isinstance(program, str)
        command = [sys.executable, "-c", SWEEP + textwrap.dedent(program)] if is_source else [COMMAND, *program]
        environment = usual | {f"LAZY_ARRAY_{name.upper()}": value for name, value in settings.items()}
        result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stderr
        return [int(word) for word in result.stdout.split()] if is_source else None

    return run


@pytest.mark.parametrize("seed", range(LOOPS))
def test_a_random_loop_has_numpys_bits(seed, capfd):
    loop = Loop(seed)
    xp.set_log(True)
    try:
        results = loop.run(xp)
    finally:
        xp.set_log(False)
    for expected, actual in zip(loop.run(np), results, strict=True):
        assert np.array_equal(expected, actual, equal_nan=True), str(loop)
    # A rolled kernel that fails to compile shows only there.
    assert "one by one" not in capfd.readouterr().err


@pytest.mark.parametrize("size", ["small", "large"])
@pytest.mark.parametrize("name", ["tridiagonal", "viterbi"])
def test_a_sweep_takes_few_launches(name, size):
    program = PROGRAMS[name]
    arguments = program.arguments(xp, size)
    launches, results = launches_of(lambda: [np.array(each) for each in program.function(xp, *arguments)])
    for expected, actual in zip(program.function(np, *program.arguments(np, size)), results, strict=True):
        assert np.array_equal(expected, actual)
    assert launches < 100


@pytest.mark.parametrize(
    ("name", "steps", "per_step"),
    [
        ("wave", 200, 2),
        ("shallow_water", 100, 2),
        ("lattice_boltzmann", 40, 1),
        ("gray_scott", 200, 1),
        ("conjugate_gradients", 50, 5),
    ],
)
def test_a_time_step_takes_few_launches_and_no_more_memory_than_numpy(name, steps, per_step):
    program = PROGRAMS[name]
    tracemalloc.start()
    arguments = program.arguments(np, "large")
    tracemalloc.reset_peak()
    expected = program.function(np, *arguments)
    numpys_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    # The first run finds the loop.
    xp.eval(*program.function(xp, *program.arguments(xp, "large")))
    others = xp.stats().bytes_in_use
    arguments = program.arguments(xp, "large")
    xp.reset_peak_bytes()
    launches, results = launches_of(lambda: [np.array(each) for each in program.function(xp, *arguments)])
    assert agree(expected, results)
    # A few make the arrays that the loop starts from.
    assert launches <= steps * per_step + 4
    assert xp.stats().peak_bytes - others <= numpys_bytes


def test_the_edges_of_a_time_step_take_one_launch():
    def steps(module, rounds):
        u = module.array(np.random.default_rng(0).random((600, 600)))
        for k in range(rounds):
            u[1:-1, 1:-1] *= 0.75
            u[3], u[-3] = u[9], u[-9]
            u[:, 5] = u[:, 11]
            u[300, k] += 1
        return np.array(u)

    steps(xp, 50)
    launches, result = launches_of(lambda: steps(xp, 100))
    assert np.array_equal(result, steps(np, 100))
    assert launches <= 2 * 100 + 2


def test_ten_times_the_rounds_of_a_time_step_take_no_more_plans_or_memory():
    def costs_of(rounds):
        u = xp.array(np.random.default_rng(0).random((64, 64)))
        xp.reset_peak_bytes()
        before = xp.stats()
        for _ in range(rounds):
            u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        xp.eval(u)
        return xp.stats().plans_made - before.plans_made, xp.stats().peak_bytes - before.bytes_in_use

    (few_plans, few_bytes), (plans, peak_bytes) = costs_of(100), costs_of(1000)
    assert plans <= few_plans and peak_bytes <= few_bytes


def test_the_reductions_of_one_round_share_a_pass_and_their_operand_is_never_stored():
    program = PROGRAMS["viterbi"]
    transition, emission = program.arguments(xp, "large")
    xp.eval(transition, emission)
    xp.reset_peak_bytes()
    before = xp.stats().bytes_in_use
    xp.eval(*program.function(xp, transition, emission))
    # The table of choices is as large as the emissions.
    assert xp.stats().peak_bytes - before < emission.nbytes + transition.nbytes // 2


def test_a_step_that_a_scan_reads_is_stored_before_it():
    values = np.random.default_rng(0).integers(100, size=(40, 50))
    u = xp.array(values)
    u[1:-1] += u[2:] - u[:-2]
    values[1:-1] += values[2:] - values[:-2]
    assert np.array_equal(xp.cumsum(u, axis=1), np.cumsum(values, axis=1))
    assert launches_of(lambda: xp.eval(u))[0] == 0
    assert np.array_equal(u, values)


def test_a_bad_index_in_a_rolled_loop_raises_once_and_costs_only_its_write():
    table = np.random.default_rng(0).integers(8, size=(300, 8))
    starts = table[:, 0].copy()
    starts[200] = 8
    links, choices, path = xp.array(table), xp.array(starts), xp.full(300, -1)

    def follow():
        for k in range(300):
            path[k] = links[k, choices[k]]
        with pytest.raises(IndexError, match="index 8"):
            np.array(path)

    assert launches_of(follow)[0] < 100
    assert path.tolist() == [-1 if k == 200 else table[k, starts[k]] for k in range(300)]


def test_a_recorded_loop_is_rolled_in_strict_mode_with_other_trip_counts(run, tmp_path):
    run("counted(100)", host="never", record="loop.jsonl")
    run(["prewarm", "-j", "1", "loop.jsonl"], cache_dir="warm")
    program = "print(counted(2000)[0], counted(7)[0], xp.stats().kernels_compiled)"
    many, few, compiled = run(program, host="never", strict="1", cache_dir="warm")
    assert many < 40 and few < 7 and compiled == 0

    # Without its rolled kernel, the loop runs all the same.
    for entry in (tmp_path / "warm").rglob("*"):
        if entry.is_file() and b"rolled_command" in entry.read_bytes():
            entry.unlink()
    many, few, compiled = run(program, host="never", strict="1", cache_dir="warm")
    assert many >= 2 * 2000 and compiled == 0


def test_by_default_a_loop_gets_its_rolled_kernel_in_the_background_unless_the_host_is_quicker(run):
    program = """
        deadline = time.monotonic() + 200
        while sum(counted(2000, loop=choose)) > 100:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        print(*counted(2000, loop=choose), *counted(2000))
    """
    launches, on_host, launches_of_rows, rows_on_host = run(program)
    assert 0 < launches < 100 and on_host < 100
    assert launches_of_rows == 0 and rows_on_host >= 2 * 2000
