"""`compile`, against the same functions run plainly by NumPy."""

import collections
import concurrent.futures
import contextlib
import math
import os
import pickle
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from compiling import counted, pair
from numpy.testing import assert_allclose, assert_array_equal
from tiering import tier

COMMAND = Path(xp.__file__).parents[2] / "tools/cli/lazy-array"


@pytest.fixture(autouse=True)
def default_tier():
    with tier("auto"):
        yield


on_each_tier = pytest.mark.parametrize("use", ["never", "auto", "always"])


def heat(u, source, dt):
    u[1:-1] += dt * (u[2:] - 2 * u[1:-1] + u[:-2] + source[1:-1])
    u[0] = u[1]


@on_each_tier
def test_a_step_is_traced_and_planned_once_and_memory_does_not_grow(use):
    with tier(use):
        (host, u), (host_source, source) = pair(300), pair(300, seed=1)
        step = counted(heat)
        step(u, source, 0.1)
        plans, peaks = xp.stats().plans_made, []
        heat(host, host_source, 0.1)
        for rounds, dt in (1, 0.3), (20, 0.25), (200, 0.2):
            xp.reset_peak_bytes()
            step.repeat(rounds, u, source, dt)
            peaks.append(xp.stats().peak_bytes)
            for _ in range(rounds):
                heat(host, host_source, dt)
        assert (step.traces, xp.stats().plans_made) == (1, plans)
        assert peaks[2] <= peaks[1]
        assert_array_equal(u, host, strict=True)


def test_large_work_starts_on_the_host_and_small_work_stays_there(tmp_path):
    program = """
        step = xp.compile(lambda u: u.__imul__(xp.cos(u)))
        small, large = xp.array(np.ones(8)), xp.array(np.ones(1 << 20))
        step.repeat(50, small)
        step(large)
        print(xp.stats().kernels_compiled, xp.stats().kernels_launched)
        rounds = 1
        while xp.stats().kernels_launched < 3 and rounds < 20000:
            step(large)
            rounds += 1
        expected = 1.0
        for _ in range(rounds):
            expected *= np.cos(expected)
        print(xp.stats().kernels_launched, np.allclose(np.asarray(large), expected))
    """
    if xp.current_device().is_gpu:
        pytest.skip("only a CPU's large work starts on the host")
    assert run(program, tmp_path, LAZY_ARRAY_HOST="auto") == "0 0\n3 True\n"


def run(program, folder, **settings):
    source = "import numpy as np, lazy_array as xp\n" + textwrap.dedent(program) if isinstance(program, str) else None
    command = [sys.executable, "-c", source] if source else [COMMAND, *program]
    environment = os.environ | {"LAZY_ARRAY_CACHE_DIR": str(folder / "cache"), **settings}
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_recorded_step_runs_in_strict_mode_with_another_count(tmp_path):
    program = """
        def step(u, dt):
            u[1:-1] += dt * (u[2:] - u[:-2])
        host = np.arange(200, dtype="f4") % 7
        u = xp.array(host)
        xp.compile(step).repeat({rounds}, u, {dt})
        for _ in range({rounds}):
            step(host, {dt})
        print(np.array_equal(np.asarray(u), host), xp.stats().kernels_compiled, xp.stats().kernels_launched > 0)
    """
    recording = {"LAZY_ARRAY_HOST": "auto", "LAZY_ARRAY_RECORD": "manifest"}
    assert run(program.format(rounds=2, dt=0.5), tmp_path, **recording) == "True 0 False\n"
    run(["prewarm", "manifest"], tmp_path)
    strict = {"LAZY_ARRAY_HOST": "never", "LAZY_ARRAY_STRICT": "1"}
    assert run(program.format(rounds=37, dt=0.01), tmp_path, **strict) == "True 0 True\n"


def test_strict_mode_refuses_a_call_whole():
    host, u = pair(37, dtype="f2")
    step = xp.compile(lambda a: a.__iadd__(xp.arctanh(a) * xp.cbrt(a) - xp.expm1(a)))
    xp.set_strict(True)
    try:
        with tier("never"), pytest.raises(xp.CompileError):
            step(u)
    finally:
        xp.set_strict(False)
    assert_array_equal(u, host)


def test_products_scans_and_transforms():
    def step(module, a, x):
        x[...] = module.cumsum(a @ x) / 50
        a[0] = module.fft.irfft(module.fft.rfft(x) * 0.5)
        return module.argsort(x)

    (host_a, a), (host_x, x) = pair(64, 64, dtype="f8"), pair(64, seed=1, dtype="f8")
    compiled = counted(step)
    for _ in range(4):
        assert_array_equal(compiled(xp, a, x), step(np, host_a, host_x))
    assert_allclose(a, host_a, atol=1e-12)
    assert compiled.traces == 1


def test_numbers_keep_their_kind_and_their_arithmetic():
    def scale(x, dt, n):
        assert isinstance(n, int)
        return x * (dt / (n // 2) ** 2) - abs(-dt) + x**dt, np.float32(2) * dt + n

    host, x = (abs(each) for each in pair(5))
    step = counted(scale)
    for kind in float, np.float32, np.float64:
        for dt, n in (0.3, 5), (0.7, 9):
            (found, number), (expected, expected_number) = step(x, kind(dt), n), scale(host, kind(dt), n)
            assert_allclose(np.array(found), expected, rtol=1e-5, strict=True)
            assert (type(number), number) == (type(expected_number), expected_number)
    assert step.traces == 3
    with pytest.raises(ZeroDivisionError):
        step(x, 0.3, 1)


def test_a_number_whose_value_is_needed_has_each_value_traced():
    step = counted(lambda x, n, dt: sum(x[:n] for _ in range(n)) * math.sqrt(dt) if dt > 0 else x + dt)
    x = xp.arange(4.0)
    assert [step(x, *each).tolist() for each in [(2, 4.0), (3, 4.0), (2, 9.0), (2, 4.0)]] == [
        [0, 4], [0, 6, 12], [0, 6], [0, 4],
    ]  # fmt: skip
    assert [step(x, n, dt)[0] for n, dt in [(2, -1.0), (3, -2.0)]] == [-1, -2]
    assert step.traces == 4


@pytest.mark.parametrize(
    "line",
    [
        "a.fill(dt)", "np.copyto(a, dt)", "np.add.at(a, [1, 1], dt)", "np.put(a, [2], dt)", "a[1] = dt", "a /= dt",
        "a += np.exp(-1j * dt * a).imag", "a += np.asarray(dt, a.dtype)", "a[:] = np.where(a > dt, dt, a)",
        "np.clip(a, -dt, dt, out=a)", "a += np.full_like(a, dt) + np.sqrt(dt)",
        "a += np.pad(a[1:-1], 1, constant_values=dt)", "a[1:] -= dt * a[:-1] / dt + a[:3] @ a[3:6] * dt",
        "a += numpy.add(a, dt) * numpy.sqrt(dt)", "a += np.zeros(1, np.result_type(a, dt))", "a -= a[a < dt].max()",
    ],
)  # fmt: skip
def test_functions_take_a_parameter_without_another_trace(line):
    functions = []
    for module in np, xp:
        exec(f"def step(a, dt): {line}", names := {"np": module, "numpy": np})  # noqa: S102
        functions.append(names["step"])
    (host, a), step = pair(9), counted(functions[1])
    for dt in 0.3, 0.7, 0.9:
        functions[0](host, dt)
        step(a, dt)
        assert_allclose(np.array(a), host, rtol=1e-5, strict=True)
    assert step.traces == 1


def test_the_maximum_of_an_empty_selection_raises_when_it_is_read():
    largest = xp.compile(lambda a, bound: a[a < bound].max())
    assert largest(xp.arange(5), 3) == 2
    with pytest.raises(ValueError, match="selects no elements"):
        int(largest(xp.arange(5), 0))


@pytest.mark.parametrize("select", [lambda a, m: a[m], lambda a, m: a[:, m], lambda a, m: (a + 1)[..., m]])
def test_a_returned_selection_keeps_the_axis_of_its_mask(select):
    (host, a), step = pair(4, 4, 4), counted(select)
    for mask in np.array([[1, 0, 1, 0], [0, 1, 1, 1]], bool):
        assert_array_equal(np.array(step(a, xp.array(mask))), select(host, mask), strict=True)
    assert step.traces == 1


def test_a_signal_ends_repeat_between_two_rounds():
    def interrupt(*_):
        raise TimeoutError

    step = xp.compile(lambda a, b: (a.__iadd__(1), b.__iadd__(a[0] * 0 + 2)))
    a, b = xp.zeros(4), xp.zeros(4)
    step(a, b)
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(TimeoutError):
            step.repeat(10**12, a, b)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert b.tolist() == (2 * a).tolist()


def test_threads_share_a_function():
    step, (host_source, source) = xp.compile(heat), pair(40)

    def work(seed):
        host, u = pair(40, seed=seed)
        for _ in range(200):
            step(u, source, dt=seed / 10)
            heat(host, host_source, seed / 10)
        return np.array_equal(u, host)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4)))


def test_an_integer_is_checked_at_each_call():
    add = xp.compile(lambda x, n: x + n)
    x = xp.array([1], dtype="i1")
    assert add(x, 3).tolist() == [4]
    with pytest.raises(OverflowError):
        add(x, 300)
    pick = xp.compile(lambda x, n: x[n])
    assert pick(x, -1) == 1
    with pytest.raises(IndexError, match="index 1 is out of range"):
        pick(x, 1)


def test_views_of_arguments_see_the_writes_and_returned_views_stay_views():
    @xp.compile
    def step(a):
        a.reshape(-1)[::2] += 1
        return a, a[1], a * 1

    a = xp.zeros((3, 2))
    column = a[:, 0]
    for count in 1, 2, 3:
        same, row, other = step(a)
        assert (same is a, row.base is a, other.base, column.tolist()) == (True, True, None, [count] * 3)
    row[1] = 7
    assert (a[1, 1], other[1, 1]) == (7, 0)


def test_rows_share_a_trace_and_a_large_view_is_written_in_place():
    step = counted(lambda a: a.__iadd__(1))
    a = xp.array(np.zeros((300, 300)))
    for row in a[:5]:
        step(row)
    assert step.traces == 1
    with tier("never"):
        xp.eval(a)
        xp.reset_peak_bytes()
        step.repeat(3, a[1:-1, 1:-1])
        assert xp.stats().peak_bytes == xp.stats().bytes_in_use
    assert (a[0, 0], a[1, 1], a[5, 5], a[5, 0]) == (1, 4, 3, 0)


def test_memory_order_and_read_only_arrays():
    step = xp.compile(lambda a: (a.__iadd__(1), a * 2)[1])
    host = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    a = xp.array(host)
    for _ in range(3):
        host += 1
        found = step(a)
        assert (found.tolist(), found.strides) == ((host * 2).tolist(), host.strides)
    for refused in host, xp.broadcast_to(a, (2, 2, 3)):
        with pytest.raises(ValueError, match="read-only"):
            step(refused)


def test_writes_reach_shared_memory():
    memory = np.arange(4.0)
    step = xp.compile(lambda a, b: a.__iadd__(b[::-1]))
    step.repeat(2, xp.asarray(memory, copy=False), xp.ones(4))
    xp.synchronize()
    assert memory.tolist() == [2, 3, 4, 5]
    with pytest.raises(ValueError, match="borrows the same memory|another array borrows too"):
        step(xp.asarray(memory, copy=False), xp.asarray(memory, copy=False))


def test_containers_keywords_and_methods():
    state = collections.namedtuple("state", "u v")

    class Model:
        rate = 2.0

        @xp.compile
        def step(self, fields, *, sign="+", extra):
            fields.u[...] += fields.v * self.rate if sign == "+" else -extra["by"]
            return {"total": fields.u.sum(), "sign": sign, "parts": [fields.v]}

    fields, model = state(xp.zeros(2), xp.ones(2)), Model()
    model.step.repeat(2, fields, extra={"by": 1})
    assert model.step(fields, sign="-", extra={"by": 3})["total"] == 2
    found = model.step(fields, sign="-", extra={"by": 5})
    assert (found["total"], found["sign"], found["parts"][0] is fields.v) == (-8, "-", True)


def test_repeat_until_counts_the_calls():
    @xp.compile
    def halve(x, bound):
        x *= 0.5
        return x.max() < bound

    x = xp.array([1.0, 64.0])
    assert [halve.repeat_until(100, x, 1.0), halve.repeat_until(3, x, 0.0), halve.repeat_until(0, x, 9.0)] == [7, 3, 0]
    assert x.tolist() == [2**-10, 2**-4]
    with pytest.raises(ValueError, match="one array of one element"):
        xp.compile(lambda a: a > 0).repeat_until(2, x)
    with pytest.raises(ValueError, match="no number of rounds"):
        halve.repeat(-1, x, 1.0)


def test_random_streams_advance():
    def walk(x, given, scale):
        x += given.normal(0, scale, x.shape) + xp.random.random(x.shape) + xp.random.default_rng(1).random(x.shape)

    found, compiled = [], counted(walk)
    for step in walk, compiled:
        x, given = xp.zeros(5), xp.random.default_rng(3)
        for seed in 1, 2:
            xp.random.seed(seed)
            for scale in 1.0, 2.0, 3.0:
                step(x, given, scale)
        found.append([*x.tolist(), float(pickle.loads(pickle.dumps(given)).random()), float(xp.random.random())])
    assert found[0] == found[1]
    assert compiled.traces == 1
    with pytest.raises(ValueError, match="cannot seed"):
        xp.compile(lambda: xp.random.seed(0))()


@pytest.mark.parametrize("use", ["auto", "always"])
@pytest.mark.parametrize(
    "read",
    [
        lambda a: 1 if a.sum() > 0 else 0,
        lambda a: float(a[0]),
        lambda a: np.asarray(a),
        lambda a: a[a > 0].shape,
        lambda a: xp.sort(a).tolist(),
        lambda a: (a.reshape(2, 2) @ a.reshape(2, 2)).tolist(),
        lambda a: xp.fft.fft(a).tolist(),
        lambda a: xp.linalg.eigvalsh(a.reshape(2, 2)).tolist(),
        lambda a: repr(a),
    ],
)
def test_reading_a_value_names_the_line(read, use):
    x = xp.array([1.0, 2, 2, 4])
    for step in read, lambda a: (a.__setitem__(0, 9), read(a)):
        with (
            tier(use),
            pytest.raises(ValueError, match=f"cannot read .*compile_test.py:{read.__code__.co_firstlineno}"),
        ):
            xp.compile(step)(x)
    assert x.tolist() == [1, 2, 2, 4]


def test_captured_values_are_fixed_and_cannot_be_changed():
    weights, x = xp.array([1.0, 2.0]), xp.array([3.0, 4.0])
    weigh = xp.compile(lambda a: a * weights)
    assert weigh(weights).tolist() == [1, 4]
    weights[0] = 5
    assert weigh(x).tolist() == [3, 8]

    def assign(a):
        nonlocal weights
        weights = weights + a

    def replace(items):
        items[0] = items[0] + 1

    for step, given in (lambda a: weights.__iadd__(a), x), (lambda a: weights.fill(0), x), (assign, x), (replace, [x]):
        with pytest.raises(ValueError, match="compiled function cannot"):
            xp.compile(step)(given)
    assert (weights.tolist(), x.tolist()) == ([5, 2], [3, 4])


def test_a_bad_index_raises_and_loses_no_array():
    @xp.compile
    def step(x, order):
        x[...] = x[order]
        return x[order] + 1

    x = xp.array([1.0, 2, 3])
    step.repeat(3, x, xp.array([1, 2, 0]))
    found = step(x, xp.array([1, 5, 0]))
    for spoiled in found, found:
        with pytest.raises(IndexError):
            spoiled.tolist()
    with pytest.raises(IndexError):
        step(found, xp.array([0, 1, 2]))
    with contextlib.suppress(IndexError):
        x.tolist()
    assert x.tolist() == [1, 2, 3]


def test_a_long_function_and_one_that_calls_another():
    inner = xp.compile(heat)
    outer = xp.compile(lambda u, source, dt: inner.repeat(60, u, source, dt / 2))
    (host, u), (host_source, source) = pair(50), pair(50, seed=1)
    outer.repeat(3, u, source, 0.5)
    for _ in range(180):
        heat(host, host_source, 0.25)
    assert_array_equal(u, host)
