"""One of each kind of kernel against NumPy, on whichever driver and schedule the environment selects."""

import subprocess
import sys

import lazy_array as xp
import numpy as np
import pytest

SIZE = 100_003


def drawn(shape, dtype="f4", low=-3, high=3):
    generator = np.random.default_rng(1)
    values = generator.uniform(low, high, shape)
    return (values + 1j * generator.uniform(low, high, shape) if dtype[0] == "c" else values).astype(dtype)


def assert_agrees(function, operands, tolerance):
    """The tolerance is a share of the largest result."""
    expected = function(np, *operands)
    found = np.asarray(function(xp, *map(xp.asarray, operands)))
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def softmax(namespace, a):
    powers = namespace.exp(a - a.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def scattered(namespace, a, positions):
    result = a.copy()
    result[positions] = a[:5000] * 2
    return result


VECTOR, MATRIX = drawn(SIZE), drawn((301, 515))
CASES = {
    "arithmetic": (lambda m, a: m.sqrt(abs(a)) / (a[::-1] * a + 10), [VECTOR], 0),
    "streamed": (lambda m, a: a + 1, [drawn(5_000_001)], 0),
    "subnormals": (lambda m, a: a * 2, [np.array([1e-40, -1e-42, 1e-45] * 11, "f4")], 0),
    "integers": (lambda m, a: a // 7 + a % 5 + (a >> 2) * a, [drawn(SIZE, "i1", -120, 120)], 0),
    "float16": (lambda m, a: a * a, [drawn(SIZE, "f2")], 0),
    "math": (lambda m, a: m.exp(a) + m.sin(a * 1000), [drawn(SIZE, "f8")], 1e-14),
    "transpose": (lambda m, a: a.T + 1, [MATRIX], 0),
    "gather": (lambda m, a, i: a[i], [VECTOR, drawn(SIZE, "i8", -SIZE, SIZE)], 0),
    "scatter": (scattered, [VECTOR, drawn(5000, "i8", 0, SIZE)], 0),
    "sum": (lambda m, a: (a * a).sum(), [drawn(1_000_003)], 2e-5),
    "sum_columns": (lambda m, a: a.sum(axis=0), [MATRIX], 2e-5),
    "argmax": (lambda m, a: a.argmax(), [VECTOR], 0),
    "variance": (lambda m, a: a.var(axis=1), [MATRIX + 1000], 1e-3),
    "softmax": (softmax, [MATRIX], 2e-5),
    "scan": (lambda m, a: m.cumsum(a), [drawn(300_007, "i4", 0, 9)], 0),
    "argsort": (lambda m, a: m.argsort(a, stable=True), [drawn(SIZE, "i2", -99, 99)], 0),
    "mask": (lambda m, a: a[a > 1], [VECTOR], 0),
    "bincount": (lambda m, a: m.bincount(a), [drawn(SIZE, "i4", 0, 5000)], 0),
    "matmul": (lambda m, a: a @ a.T, [drawn((37, 45))], 2e-5),
}


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_gives_numpys_values(name):
    assert_agrees(*CASES[name])


@pytest.mark.parametrize(
    ("name", "shape", "axis", "dtype"),
    [
        ("fft", (100,), 0, "c8"),
        ("fft", (7, 64), 1, "c8"),
        ("fft", (7, 100), 1, "c8"),
        ("ifft", (77, 50), 0, "c8"),
        ("rfft", (3, 360), 1, "f8"),
        ("irfft", (3, 8193), 1, "c8"),
    ],
)
def test_a_transform_gives_numpys_values(name, shape, axis, dtype):
    tolerance = 64 * np.finfo(dtype).eps
    assert_agrees(lambda m, a: getattr(m.fft, name)(a, axis=axis), [drawn(shape, dtype)], tolerance)


def test_a_time_step_with_edges_gives_numpys_values():
    def steps(namespace, u):
        for _ in range(3):
            u = u + namespace.roll(u, 1, 1)
            u[1:-1, 1:-1] -= u[2:, 1:-1] - u[1:-1, :-2]
        return u

    assert_agrees(steps, [drawn((67, 131))], 0)


def test_a_loop_is_rolled():
    """A rolled kernel that does not compile costs only time, so only the launches tell."""

    def sweep(namespace, a):
        a = a.copy()
        for k in range(1, len(a)):
            a[k] -= a[k - 1] * 0.5
        return a

    before = xp.stats().kernels_launched
    assert_agrees(sweep, [drawn((400, 100))], 0)
    assert xp.stats().kernels_launched - before < 100


def test_read_only_pages_can_be_borrowed(tmp_path):
    np.save(tmp_path / "values.npy", VECTOR)
    borrowed = xp.asarray(np.load(tmp_path / "values.npy", mmap_mode="r"), copy=False)
    np.testing.assert_array_equal(np.asarray(borrowed * 2), VECTOR * 2)
    np.testing.assert_array_equal(np.asarray(borrowed), VECTOR)


def test_a_transpose_runs_on_a_small_stack():
    program = """
import numpy as np, lazy_array as xp
a = np.arange(515 * 301, dtype="f4").reshape(515, 301)
assert (np.asarray(xp.asarray(a).T + 1) == a.T + 1).all()
"""
    subprocess.run(["sh", "-c", 'ulimit -s 1024 && exec "$0" -c "$1"', sys.executable, program], check=True)


def test_kernels_use_no_variadic_macro():
    """OpenCL C 1.2 has none, although Clang takes them."""
    a = xp.asarray(MATRIX)
    assert "..." not in xp.explain(a + 1, a.sum(axis=1), source=True)
