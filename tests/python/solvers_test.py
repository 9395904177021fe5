"""`solve`, `inv`, `det`, `slogdet` and `cholesky` beside LAPACK, at the edges of their teams, panels and groups."""

import os

import lazy_array as xp
import numpy as np
import pytest

pytestmark = pytest.mark.skipif("lapacke" in os.environ.get("LAZY_ARRAY_BUILT_WITHOUT", ""), reason="without lapacke")

EPSILON = np.finfo(float).eps
# Stacks that fill a CPU's lanes and leave a few over, then short stacks around each larger edge.
SMALL = [(259, n) for n in (1, 2, 3, 8, 13, 24)] + [(3, n) for n in (25, 31, 32, 33, 47, 48)]
LARGE = [(1, n) for n in (49, 63, 64)] + [(2, n) for n in (65, 127, 128, 129, 255, 256, 257, 321)]
# The products of a single matrix are kernels of their own, which PoCL would take half a minute for.
if xp.current_device().is_gpu:
    LARGE += [(1, n) for n in (65, 257, 511, 513, 1025, 1100, 2700)] + [(300, 66), (70, 513)]
SIZES = pytest.mark.parametrize("count, n", SMALL + LARGE)
EACH_WAY = pytest.mark.parametrize("count, n", [(259, 5), (3, 40), (3, 70), (2, 261)])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def conditioned(count, n, condition, symmetric=False):
    """Matrices whose singular values fall evenly, on a logarithmic scale, from 1 to `1 / condition`."""
    left, right = np.linalg.qr(normal(2, min(count, 5), n, n))[0]
    a = left * np.geomspace(1, 1 / condition, n) @ (left if symmetric else right).mT
    return np.resize(a, (count, n, n)) * np.linspace(1, 2, count)[:, None, None]


def ours(name, *arrays, **options):
    result = getattr(xp.linalg, name)(*map(xp.asarray, arrays), **options)
    return tuple(map(xp.asnumpy, result)) if isinstance(result, tuple) else xp.asnumpy(result)


def backward_error(a, x, b):
    """The largest relative change of a matrix that it takes to make a column of `x` exact."""
    size = np.linalg.norm(a, np.inf, axis=(-2, -1))[..., None] * abs(x).max(axis=-2)
    return (abs(a @ x - b).max(axis=-2) / size).max()


def assert_solves(a, x, b):
    assert backward_error(a, x, b) <= 4 * max(backward_error(a, np.linalg.solve(a, b), b), EPSILON)


@SIZES
def test_solutions_have_lapacks_backward_error(count, n):
    a = conditioned(count, n, 1e13)
    for columns in (1, 9):
        b = a @ normal(count, n, columns)
        assert_solves(a, ours("solve", a, b), b)
    assert_solves(a, ours("inv", a), np.eye(n))


@pytest.mark.parametrize("count, n", [(259, 3), (1, 48), (2, 70)])
def test_any_number_of_right_hand_sides(count, n):
    a = normal(count, n, n)
    for columns in (7, 8, 24, 25, 31, 32, 33, 34, 35, 255, 256, 257):
        b = normal(count, n, columns)
        assert_solves(a, ours("solve", a, b), b)


@SIZES
def test_cholesky_gives_the_matrix_back_and_reads_one_triangle(count, n):
    a = conditioned(count, n, 1e12, symmetric=True)
    a = np.tril(a) + np.tril(a, -1).mT
    half = np.where(np.tri(n, dtype=bool), a, np.nan)
    lapacks = np.linalg.cholesky(a)
    for factor in (ours("cholesky", half), ours("cholesky", half.mT.copy(), upper=True).mT):
        assert not np.triu(factor, 1).any() and (np.diagonal(factor, 0, 1, 2) > 0).all()
        assert abs(factor @ factor.mT - a).max() <= 4 * max(abs(lapacks @ lapacks.mT - a).max(), EPSILON * a.max())


@SIZES
def test_determinants(count, n):
    a = normal(count, n, n)
    sign, logarithm = ours("slogdet", a)
    np.testing.assert_array_equal(sign, np.linalg.slogdet(a).sign)
    np.testing.assert_allclose(logarithm, np.linalg.slogdet(a).logabsdet, rtol=1e-12, atol=1e-10)
    a /= np.exp(logarithm / n)[:, None, None]
    np.testing.assert_allclose(ours("det", a), np.linalg.det(a), rtol=1e-9)


@EACH_WAY
def test_a_determinant_leaves_the_range_only_if_its_value_does(count, n):
    powers = np.zeros((count, n), int)
    powers[:, -4:] = 1000, 1000, -900, -1070
    powers[0, -4:] = -1000, -1000, 900, 30
    powers[1, -4:] = 1000, 1000, 0, 0
    a = np.ldexp(np.eye(n), powers[:, None])
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(ours("det", a), np.ldexp(1.0, powers.sum(axis=1)))
    np.testing.assert_allclose(ours("slogdet", a)[1], powers.sum(axis=1) * np.log(2), rtol=1e-15)


@EACH_WAY
def test_the_first_of_equal_pivots_is_taken(count, n):
    # Without exchanges every step is exact, and doubles the last column. Any other choice among the ties rounds.
    a = np.eye(n) - np.tri(n, k=-1)
    a[:, -1] = 1
    a[:, : max(n - 40, 0)] = np.eye(n)[:, : max(n - 40, 0)]
    assert (ours("det", np.tile(a, (count, 1, 1))) == 2.0 ** (min(n, 40) - 1)).all()


@pytest.mark.parametrize("n", [31, 32, 49, 64, 65, 200])
@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_triangular_and_nearly_triangular_matrices(n, half):
    factors = np.linalg.cholesky(conditioned(2, n, 1e12, symmetric=True))
    a = half(factors + factors.mT)
    for b in (normal(2, n, 1), normal(2, n, 5)):
        assert_solves(a, ours("solve", a, b), b)
    for row, column in [(0, n - 1), (n - 2, n - 1), (0, 1)]:
        other = a.copy()
        other[1, row, column] = other[1, column, row] = 0.5
        assert_solves(other, ours("inv", other), np.eye(n))
    a[1, n - 1, n - 1] = 0
    with pytest.raises(np.linalg.LinAlgError, match=r"inv: the matrix at \(1,\) is singular"):
        ours("inv", a)


@EACH_WAY
def test_the_first_bad_matrix_is_named(count, n):
    for place in (0, n // 2, n - 1):
        a = normal(count, n, n)
        a[1, :, place] = a[-1, place] = 0
        with pytest.raises(np.linalg.LinAlgError, match=r"solve: the matrix at \(1,\) is singular"):
            ours("solve", a, normal(count, n, 2))
        sign, logarithm = ours("slogdet", a)
        assert (sign[1], logarithm[1], sign[-1], ours("det", a)[1]) == (0, -np.inf, 0, 0) and abs(sign[0]) == 1
        a = conditioned(count, n, 10, symmetric=True)
        a[[1, -1], place, place] = 0
        with pytest.raises(np.linalg.LinAlgError, match=r"cholesky: the matrix at \(1,\) is not positive definite"):
            ours("cholesky", a)


@EACH_WAY
def test_a_nan_is_no_error_and_stays_in_its_matrix(count, n):
    a = conditioned(count, n, 10, symmetric=True)
    a[1, n // 2, 1] = np.nan
    for name in ("inv", "det", "cholesky"):
        has_nan = np.isnan(ours(name, a)).reshape(count, -1).any(axis=1)
        assert np.flatnonzero(has_nan).tolist() == [1]


@pytest.mark.parametrize("count, n", [(259, 5), (3, 70)])
def test_views_broadcasts_and_single_precision(count, n):
    whole, sides = normal(count, 1, n, 2 * n + 1), normal(2, 1, 3, n, 2)
    held = xp.asarray(whole)
    a = whole[..., ::-1, 1::2]
    found = xp.asnumpy(xp.linalg.solve(held[..., ::-1, 1::2], xp.asarray(sides)))
    assert found.shape == (2, count, 3, n, 2)
    assert_solves(a, found, sides)
    np.testing.assert_array_equal(xp.asnumpy(held), whole)
    # The work is done in double, so the solution is right to its last bit or so whatever the condition.
    a, b = conditioned(count, n, 1e5).astype("float32"), normal(n).astype("float32")
    found = ours("solve", a, b)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, np.linalg.solve(a, b), rtol=1e-6)


@pytest.mark.parametrize("n", [3, 40, 300])
def test_complex_matrices_go_to_lapack(n):
    a, b = normal(2, n, n) + 1j * normal(2, n, n)[::-1], normal(2, n, 2) * (1 + 2j)
    for each in (a, np.tril(a) + n * np.eye(n), np.triu(a) + n * np.eye(n)):
        for sides in (b, b[..., :1].copy()):
            assert_solves(each, ours("solve", each, sides), sides)
    square = a @ a.conj().mT + np.eye(n)
    for upper in (False, True):
        np.testing.assert_allclose(
            ours("cholesky", square, upper=upper), np.linalg.cholesky(square, upper=upper), atol=1e-9
        )


@EACH_WAY
def test_results_repeat_and_operands_are_kept(count, n):
    values = conditioned(count, n, 1e8, symmetric=True)
    for name in ("inv", "det", "cholesky"):
        a = xp.asarray(values)
        first, second = (xp.asnumpy(getattr(xp.linalg, name)(a)) for _ in range(2))
        np.testing.assert_array_equal(first, second)
        np.testing.assert_array_equal(xp.asnumpy(a), values)


def test_a_stack_of_small_matrices_is_one_kernel():
    for n in (2, 7, 24):
        count = 256 + 100_000 // n**2
        a, b = xp.asarray(normal(count, n, n)), xp.asarray(normal(count, n, 3))
        before = xp.stats()
        xp.linalg.solve(a, b)
        assert xp.stats().kernels_launched - before.kernels_launched == 1
