"""Each distribution beside SciPy's distribution function. The seeds are fixed, so no test fails by chance."""

import lazy_array as xp
import numpy as np
import pytest
from scipy import stats

COUNT = 20_000
# Kolmogorov's distance is past this once in 100,000 samples, and for counts more rarely.
FARTHEST = 2.47 / COUNT**0.5

# For each, SciPy's form, and parameters on both sides of each change of method. One kernel draws them all.
CASES = {
    "beta": (stats.beta, [(2, 5), (0.5, 0.5), (0.01, 3), (800, 900)]),
    "binomial": (stats.binom, [(1, 0.5), (20, 0.3), (25, 0.5), (100, 0.93), (1000, 0.4), (10**12, 0.25), (10**9,
    3e-9)]),
    "chisquare": (stats.chi2, [(1,), (7.5,)]),
    "f": (stats.f, [(1, 4), (30, 9)]),
    "gamma": (lambda k, scale: stats.gamma(k, 0, scale), [(0.05, 1), (0.999, 2), (1, 1), (3.5, 0.1), (1e9, 1)]),
    "geometric": (stats.geom, [(0.3,), (1e-9,), (1,)]),
    "gumbel": (stats.gumbel_r, [(1, 2)]),
    "hypergeometric": (
        lambda good, bad, drawn: stats.hypergeom(good + bad, good, drawn),
        [(1, 1, 1), (5, 7, 4), (2, 900, 30), (30, 20, 45), (7, 0, 3), (4000, 9000, 5000)],
    ),
    "laplace": (stats.laplace, [(1, 2)]),
    "logistic": (stats.logistic, [(1, 2)]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, 0, np.exp(mean)), [(1, 0.5)]),
    "logseries": (stats.logser, [(0.2,), (0.9,)]),
    "negative_binomial": (stats.nbinom, [(0.5, 0.5), (40, 0.1)]),
    "noncentral_chisquare": (stats.ncx2, [(0.5, 3), (4, 90)]),
    "noncentral_f": (stats.ncf, [(3, 8, 2)]),
    "pareto": (stats.lomax, [(2.5,)]),
    "poisson": (stats.poisson, [(0.01,), (3,), (11.9,), (12,), (500.5,), (1e14,)]),
    "power": (stats.powerlaw, [(0.3,), (4,)]),
    "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(3,)]),
    "standard_cauchy": (stats.cauchy, [()]),
    "standard_t": (stats.t, [(1,), (12,)]),
    "triangular": (lambda a, c, b: stats.triang((c - a) / (b - a), a, b - a), [(1, 2, 5), (0, 0, 1), (0, 1, 1)]),
    "vonmises": (lambda mu, kappa: stats.vonmises(kappa, mu), [(0, 1e-9), (0, 0.7), (1, 40), (0, 1e10)]),
    "wald": (lambda mean, scale: stats.invgauss(mean / scale, 0, scale), [(3, 2), (1, 1e-6)]),
    "weibull": (stats.weibull_min, [(0.5,), (3,)]),
    "zipf": (stats.zipf, [(3,), (40,)]),
}  # fmt: skip


def distance(sample, theirs):
    values, counts = np.unique(sample, return_counts=True)
    upto = counts.cumsum() / sample.size
    before = theirs.cdf(values - 1 if sample.dtype.kind == "i" else values)
    return max(abs(upto - theirs.cdf(values)).max(), abs(upto - counts / sample.size - before).max())


def drawn(name, seed=1):
    parameters = CASES[name][1]
    columns = map(xp.asarray, zip(*parameters, strict=True))
    return getattr(xp.random.default_rng(seed), name)(*columns, size=(COUNT, len(parameters)))


@pytest.fixture(autouse=True)
def settings():
    yield
    xp.set_host("never")


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_draws_the_distribution_and_the_host_the_same_numbers(name):
    theirs, parameters = CASES[name]
    samples = np.asarray(drawn(name))
    for sample, given in zip(samples.T, parameters, strict=True):
        assert distance(sample, theirs(*given)) < FARTHEST, given
    xp.set_host("always")
    from_host = np.asarray(drawn(name))
    if xp.current_device().is_gpu:
        # Its math functions differ from the host's in the last bits, on which a try may be accepted.
        assert np.isclose(from_host, samples, rtol=1e-6, atol=1e-9).mean() > 0.999
    else:
        np.testing.assert_array_equal(from_host, samples)


def test_the_distance_tells_a_near_miss():
    assert distance(np.asarray(drawn("poisson"))[:, 1], stats.poisson(3.15)) > FARTHEST
    assert distance(np.asarray(drawn("gamma"))[:, 3], stats.gamma(3.65, 0, 0.1)) > FARTHEST


def test_a_draw_fuses_and_depends_on_positions_alone():
    rng = xp.random.default_rng(3)
    before = xp.stats()
    total = (rng.poisson(4.0, 100_000) * rng.uniform(1, 3, 100_000)).mean().item()
    assert abs(total - 8) < 0.1 and xp.stats().kernels_launched - before.kernels_launched <= 2
    assert rng.state["position"] == 200_000
    xp.set_host("always")
    rng = xp.random.default_rng(3)
    parts = [*rng.gamma(0.5, size=3).tolist(), *rng.gamma(0.5, size=5).tolist()]
    assert parts == xp.random.default_rng(3).gamma(0.5, size=8).tolist()
    assert parts[3:] == xp.random.draw("gamma", 0.5, 1, size=5, seed=3, position=3).tolist()


def test_vectors_have_their_marginals_and_totals():
    xp.set_host("always")
    rng = xp.random.default_rng(2)
    shares = np.asarray(rng.dirichlet([0.02, 2, 0, 5], COUNT))
    np.testing.assert_allclose(shares.sum(1), 1)
    assert distance(shares[:, 0], stats.beta(0.02, 7)) < FARTHEST and not shares[:, 2].any()
    counts = np.asarray(rng.multinomial(200, [0.1, 0.2, 0, 0.3, 0], COUNT))
    assert (counts.sum(1) == 200).all() and not counts[:, 2].any()
    assert max(distance(counts[:, at], stats.binom(200, p)) for at, p in [(0, 0.1), (3, 0.3), (4, 0.4)]) < FARTHEST
    marbles = np.asarray(rng.multivariate_hypergeometric([16, 8, 4], 6, COUNT))
    assert (marbles.sum(1) == 6).all() and distance(marbles[:, 2], stats.hypergeom(28, 4, 6)) < FARTHEST
    points = np.asarray(rng.multivariate_normal([1, -2], [[4, 1.5], [1.5, 1]], COUNT))
    assert distance(points @ [1, -3], stats.norm(7, 2)) < FARTHEST
    assert distance(points[:, 0], stats.norm(1, 2)) < FARTHEST
    lines = np.asarray(rng.permuted(xp.tile(xp.arange(4), (COUNT, 1)), axis=1))
    assert (np.sort(lines) == np.arange(4)).all() and distance(lines[:, 1], stats.randint(0, 4)) < FARTHEST


def test_a_bad_parameter_is_named_or_found_by_the_kernel():
    rng = xp.random.default_rng(0)
    with pytest.raises(ValueError, match=r"binomial: p lies in \[0, 1\], and cannot be 1.5"):
        rng.binomial(3, 1.5)
    with pytest.raises(ValueError, match="nsample cannot be more"):
        rng.hypergeometric(1, 2, 4)
    assert rng.state["position"] == 0
    for bad in -1.0, np.nan:
        with pytest.raises(ValueError, match="outside the range of its distribution"):
            rng.poisson(xp.array([3, 20, 1, 4, 5, bad]), (COUNT, 6)).tolist()
    with pytest.warns(RuntimeWarning, match="positive semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]])


def test_numpys_seeds_and_states_serve():
    xp.set_host("always")
    seeds = [np.random.SeedSequence(5), xp.random.PCG64(6), [1, 2], 2**70]
    assert len({xp.random.default_rng(each).random().item() for each in seeds}) == 4
    assert xp.random.Generator(xp.random.PCG64(6)).random() == xp.random.default_rng(xp.random.PCG64(6)).random()
    rng = xp.random.default_rng(0)
    state, first = rng.bit_generator.state, rng.bytes(9)
    assert len({each.random().item() for each in rng.spawn(3)}) == 3
    rng.bit_generator.state = state
    assert rng.bytes(9) == first
    assert sorted(rng.choice(["a", "b", "c"], 3, replace=False)) == sorted(rng.permutation(["c", "a", "b"])) == [*"abc"]
