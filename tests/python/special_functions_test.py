"""The special functions beside SciPy's, over their whole ranges, and the functions of bits beside NumPy's."""

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees
from scipy import special

EDGES = [0.0, -0.0, 1, -1, 2, 0.5, np.inf, np.nan, 1.5]
WIDE = np.concatenate([np.geomspace(1e-30, 1e30, 500), np.linspace(0, 30, 1500)])
FRACTIONS = np.concatenate([np.geomspace(1e-30, 1, 500), 1 - np.geomspace(1e-16, 1, 500), np.linspace(0, 1, 1000)])
# The arguments, and the most relative error in epsilons.
CASES = {
    "gammaln": (WIDE, 8),
    "expit": (np.linspace(-80, 80, 2000), 4),
    "logit": (FRACTIONS, 4),
    "erfinv": (FRACTIONS * np.resize([1, -1], 2000), 6),
    "ndtr": (np.linspace(-5, 9, 2000), 40),
    "ndtri": (FRACTIONS, 6),
    "i0": (np.linspace(-80, 80, 2000), 12),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_each_is_within_a_few_epsilons(dtype):
    arguments = {name: np.concatenate([points, EDGES]).astype(dtype) for name, (points, _) in CASES.items()}
    ours = {name: getattr(xp.special, name)(xp.asarray(x)) for name, x in arguments.items()}
    xp.eval(*ours.values())
    for name, x in arguments.items():
        wanted = getattr(special, name)(x.astype(float))
        wanted = np.where(np.isinf(x), np.inf, wanted) if name == "i0" else wanted
        assert ours[name].dtype == dtype
        np.testing.assert_allclose(
            ours[name],
            wanted,
            (error := CASES[name][1] * np.finfo(dtype).eps),
            error / 4 * (name == "gammaln"),
            err_msg=name,
        )


def test_gammaln_reflects_and_ndtri_reaches_the_least_double():
    x = np.concatenate([-np.linspace(0, 40, 1001), -np.geomspace(1e-300, 1, 50)])
    np.testing.assert_allclose(xp.gammaln(xp.asarray(x)), special.gammaln(x), 1e-14, 1e-14)
    p = np.geomspace(1e-307, 1e-30, x.size)
    np.testing.assert_allclose(xp.ndtri(xp.asarray(p)), special.ndtri(p), 2e-15)


def test_logsumexp_survives_overflow_and_empty_lines():
    a = np.array([[1000.0, 1001, 999], [-np.inf] * 3, [-2000, np.inf, 0], [-2000, -2001, -np.inf]])
    b = np.array([2.0, 0, 0.5])
    np.testing.assert_allclose(xp.logsumexp(xp.asarray(a), 1), special.logsumexp(a, 1), 1e-15)
    np.testing.assert_allclose(xp.logsumexp(a[:2], 1, b, True), special.logsumexp(a[:2], 1, b, True), 1e-15)


def test_scipys_ufuncs_are_ours_and_a_namesake_is_not():
    x = xp.arange(1.0, 4.0)
    assert not special.gammaln(x).is_evaluated
    np.testing.assert_array_equal(special.cbrt(x**3), [1, 2, 3])
    np.testing.assert_array_equal(special.round(x + 0.25), [1, 2, 3])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_come_apart_and_together_exactly_down_to_the_subnormals(dtype):
    info = np.finfo(dtype)
    bits = np.random.default_rng(0).integers(0, 256, (2000, info.bits // 8), np.uint8)
    x = np.concatenate([bits.view(dtype)[:, 0], np.array([*EDGES, info.smallest_subnormal * 3, info.max], dtype)])
    powers = np.random.default_rng(1).integers(2 * info.minexp, 2 * info.maxexp, x.size)

    def program(np):
        values = np.asarray(x)
        return *np.frexp(values), np.ldexp(values, np.asarray(powers)), *np.modf(values), np.spacing(values)

    with np.errstate(all="ignore"):
        assert_program_agrees(program)
