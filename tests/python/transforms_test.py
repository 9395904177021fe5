"""The passes over memory around Fourier transforms."""

import lazy_array as xp
import numpy as np
import pytest
from tiering import tier

GENERATOR = np.random.default_rng(1)
FIELD = GENERATOR.random((64, 64)) + 1j * GENERATOR.random((64, 64))


def passes_beside_transforms(function):
    """Checks the result, and gives our launches, and the bytes that they move in units of the field."""
    with tier("never"):
        field = xp.array(FIELD)
        with xp.profile() as measured:
            found = function(xp, field)
            xp.eval(found)
    np.testing.assert_allclose(found, function(np, FIELD), atol=1e-9)
    rows = [row for row in measured.rows() if row.kind == "kernel" and not row.name.startswith("VkFFT")]
    return sum(row.calls for row in rows), round(sum(row.bytes for row in rows) / FIELD.nbytes, 1)


CASES = {
    "both axes and back": (lambda m, a: m.fft.ifft2(m.fft.fft2(a)), 0),
    "reshaped between": (lambda m, a: m.fft.ifft(m.fft.fft(a).reshape(-1).reshape(64, 64)), 0),
    "converted to its own type": (lambda m, a: m.fft.ifft(m.fft.fft(a).astype(complex, copy=False)[:]), 0),
    "work before and after": (lambda m, a: m.fft.fft(a * a + 1, norm="ortho") * 2j, 2),
    "transposed work": (lambda m, a: m.fft.fft((a * a + 1).T), 1),
    "shifted between": (lambda m, a: m.fft.ifft(m.fft.fftshift(m.fft.fft(a), 1).conj() * 3), 1),
}


@pytest.mark.parametrize("name", CASES)
def test_work_next_to_a_transform_is_one_pass(name):
    function, passes = CASES[name]
    assert passes_beside_transforms(function) == (passes, 2 * passes)


def test_a_long_loop_is_cut_only_at_its_transforms():
    def split_steps(m, psi):
        for _ in range(30):
            psi = m.fft.ifft(m.fft.fft(psi * m.exp(-0.01j * abs(psi) ** 2)) * 0.5j)
        return psi

    assert passes_beside_transforms(split_steps) == (60, 120)
