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
def test_a_singular_matrix_raises_numpys_error_when_it_is_read():
    inverse = np.linalg.inv(xp.asarray([[1.0, 2.0], [2.0, 4.0]]))
    assert "on the host with LAPACK: inv" in xp.explain(inverse)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        np.asarray(inverse)


@needs("vkfft")
def test_transforms_take_numpys_arguments():
    signal = VALUES.astype("f4")
    spectrum = np.fft.rfft(xp.asarray(signal), None, 1, "ortho")
    assert not spectrum.is_evaluated
    assert_same(spectrum, np.fft.rfft(signal, norm="ortho"), atol=1e-5)
    assert_same(xp.fft.irfftn(spectrum, s=[12], norm="ortho"), signal, atol=1e-5)
    assert_program_agrees(lambda np: np.fft.fftshift(np.fft.fftfreq(5, d=0.1)), rtol=1e-15)


@needs("clblast" if xp.current_device().is_gpu else "openblas")
def test_the_method_of_large_products_can_be_chosen():
    a = xp.ones((512, 512))
    xp.set_matmul_method("fused")
    fused = a @ a
    xp.set_matmul_method("automatic")
    assert "matmul" not in xp.explain(fused)
    assert "matmul, giving float64 (512, 512)" in xp.explain(a @ a)
