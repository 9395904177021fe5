"""`linalg` and `fft` from Python. tests/scripts/numpy_linalg_test.py covers the values more widely."""

import os

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

VALUES = np.random.default_rng(0).normal(size=(4, 12))


def needs(feature):
    return pytest.mark.skipif(feature in os.environ.get("LAZY_ARRAY_BUILT_WITHOUT", ""), reason=f"without {feature}")


@needs("lapacke")
def test_linalg_takes_numpys_arguments():
    def program(np):
        a = np.asarray(VALUES[:, :4].copy())
        wide = np.asarray(VALUES)
        linalg = np.linalg
        return [
            linalg.solve(a, wide),
            linalg.slogdet(a).logabsdet,
            linalg.qr(wide, "complete").R,
            linalg.svd(wide, full_matrices=False).S,
            linalg.svd(wide, compute_uv=False),
            linalg.eigh(a, "U").eigenvalues,
            linalg.cholesky(a @ a.T, upper=True),
            linalg.pinv(wide, 0.7),
            linalg.matrix_rank(wide, 3.0),
            linalg.matrix_rank(wide.reshape(2, 4, 6), [0.5, 2.0]),
            linalg.matrix_rank(wide[0], 9.0),
            linalg.norm(wide, "nuc"),
            linalg.matrix_norm(wide, ord=-2, keepdims=True),
            linalg.vector_norm(wide, ord=np.inf),
            np.cross(a[:3], a[1:], axis=0),
        ]

    assert_program_agrees(program, rtol=1e-12, atol=1e-13)


@needs("lapacke")
def test_a_factorisation_that_cannot_fail_stays_pending():
    assert "on the host with LAPACK: det" in xp.explain(np.linalg.det(xp.asarray([[1j, 2.0], [2.0, 4.0]])))


@needs("lapacke")
@pytest.mark.parametrize(
    "call",
    [
        "cholesky([[1.0, 2.0], [2.0, 1.0]])",
        "inv(singular)",
        "solve(singular, [1.0, 2.0])",
        "matrix_power(singular, -2)",
        "inv([[1.0, 2.0]])",
        *(f"{name}(lost)" for name in ("svd", "svdvals", "eig", "eigvals", "pinv", "matrix_rank")),
        "norm(lost, 2)",
        "matrix_norm(lost, ord='nuc')",
    ],
)
def test_a_solver_raises_at_the_call(call):
    for module in np, xp:
        names = {"singular": module.ones((2, 2)), "lost": module.full((2, 2), np.nan), "linalg": module.linalg}
        with pytest.raises(np.linalg.LinAlgError):
            eval(f"linalg.{call}", names)


@needs("lapacke")
def test_pinv_takes_the_standards_tolerance_only_when_asked():
    year = np.linspace(2000, 2020, 200)
    design = np.stack([np.ones(200), year], 1).astype("float32")
    heights = (3 * (year - 2000) + 5).astype("float32")
    assert round(float((xp.linalg.pinv(design) @ heights)[1]), 1) == 3
    assert_same(xp.linalg.pinv(design, rtol=None), np.linalg.pinv(design, rtol=None), 1e-4)


@needs("vkfft")
def test_transforms_take_numpys_arguments():
    signal = VALUES.astype("f4")
    spectrum = np.fft.rfft(xp.asarray(signal), None, 1, "ortho")
    assert not spectrum.is_evaluated
    assert_same(spectrum, np.fft.rfft(signal, norm="ortho"), atol=1e-5)
    assert_same(xp.fft.irfftn(spectrum, s=[12], norm="ortho"), signal, atol=1e-5)
    assert_program_agrees(lambda np: np.fft.fftshift(np.fft.fftfreq(5, d=0.1)), rtol=1e-15)


def test_the_method_of_large_products_can_be_chosen():
    a = xp.ones((512, 512))
    xp.set_matmul_method("fused")
    fused = a @ a
    xp.set_matmul_method("automatic")
    assert "matmul" not in xp.explain(fused)
    assert "matmul, giving float64 (512, 512)" in xp.explain(a @ a)
