import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import FALSE_ALARM, Z
from scipy import stats

from procsim.kernels import counts
from procsim.kernels.logarithm import log1p_less_line, log1p_less_parabola
from procsim.kernels.stream import Stream

pytestmark = pytest.mark.usefixtures("x64")

KEY, REPS = (np.uint32(3), np.uint32(4)), 2**19
LANES = np.arange(REPS, dtype=np.uint64)
poisson = jax.jit(lambda mean, lanes=LANES: counts.poisson(Stream(jnp.array(KEY)), mean, lanes))
binomial = jax.jit(lambda n, p, lanes=LANES: counts.binomial(Stream(jnp.array(KEY)), n, p, lanes))


def fits(x, law):
    """Pearson's test, on cells that reach 20 draws into each tail."""
    mean, spread = law.mean(), law.std()
    cuts = np.unique(np.floor(mean + spread * np.linspace(-5, 30, 281)))
    below = stats.norm.cdf(cuts + 0.5, mean, spread) if spread > 1e5 else law.cdf(cuts)
    kept = REPS * np.minimum(below, 1 - below) > 20
    seen = np.bincount(np.searchsorted(cuts[kept], x), minlength=kept.sum() + 1)
    return stats.chisquare(seen, REPS * np.diff(np.r_[0, below[kept], 1])).pvalue > FALSE_ALARM


def check(x, law):
    x = np.asarray(x)
    mean, variance, kurtosis = law.stats("mvk")
    assert np.array_equal(x, np.floor(x))
    assert fits(x, law)
    assert abs(np.mean(x - mean)) < Z * np.sqrt(variance / REPS)
    assert abs(np.mean((x - mean) ** 2) / variance - 1) < Z * np.sqrt((2 + kurtosis) / REPS)
    if variance > 100:
        assert stats.chisquare(np.bincount((x % 8).astype(int))).pvalue > FALSE_ALARM


@pytest.mark.parametrize("mean", [1e-3, 0.7, 12.0, 39.9, 40.0, 333.3, 1e6, 1e11, 1e15])
def test_poisson(mean):
    check(poisson(mean), stats.poisson(mean))


@pytest.mark.parametrize(
    ("n", "p"),
    [
        *[(1, 0.3), (7, 0.9), (79, 0.5), (80, 0.5), (1000, 0.93), (10**8, 0.2)],
        *[(10**15, 3e-15), (10**15, 1e-13), (10**15, 0.7)],
    ],
)
def test_binomial(n, p):
    check(binomial(n, p), stats.binom(float(n), p))


def test_the_check_sees_a_slightly_wrong_mean():
    assert not fits(poisson(40.1), stats.poisson(40))


def test_ends_of_the_range():
    assert not np.any(poisson(0.0))
    assert not np.any(poisson(1e-300))
    for n, p in [(9, 0.0), (9, 1.0), (0, 0.5)]:
        assert np.all(binomial(n, p) == n * p)
    for mean in (-1.0, np.nan, np.inf):
        assert np.isnan(poisson(mean)).all()
    assert np.isnan(binomial(9, 1.5)).all()


def test_a_variate_does_not_depend_on_its_neighbours():
    means = np.resize([0.5, 1e9, 30, 50], 100)
    mixed = np.asarray(poisson(means, LANES[:100]))
    for mean in means[:4]:
        assert np.array_equal(mixed[means == mean], np.asarray(poisson(mean))[:100][means == mean])


def highest_ratio(hat, law):
    """Of the mass to the hat, at both ends of each cell: rejection is exact if it is under 1."""
    mean, shift, a, b, area = map(np.asarray, hat)
    k = np.floor(mean + law.std() * np.linspace(-9, 9, 401)[:, None])
    x = abs(np.array([k, k + 1]) - mean - shift)
    middle = 2 * a + b / 2 + x
    u = x / (middle + np.sqrt(middle**2 - 2 * b * x))
    return np.max(law.pmf(k) * (a / (0.5 - u) ** 2 + b) / area)


def test_hats_cover_the_mass():
    means = np.r_[np.linspace(40, 80, 400), np.geomspace(80, 1e9, 200)]
    assert 0.98 < highest_ratio(jax.jit(counts.poisson_hat)(means), stats.poisson(means)) < 1
    for p in (0.5, 0.37, 0.1, 1e-4):
        n = np.ceil(means / p)
        hat = jax.jit(counts.binomial_hat)(n, np.full_like(n, p))
        assert 0.98 < highest_ratio(hat, stats.binom(n, p)) < 1


@mpmath.workdps(60)
def test_masses_do_not_cancel():
    means = np.repeat([1e-9, 0.3, 9, 41.5, 1e6, 1e15], 6)
    k = np.floor(abs(means + np.tile([-6, -1, 0, 0.5, 3, 8], 6) * np.sqrt(means + 1)))
    log_mass = np.frompyfunc(
        lambda k, mean: float(k * mpmath.log(mean) - mean - mpmath.loggamma(k + 1)), 2, 1
    )
    found = jax.jit(counts.poisson_log_mass)(k, means)
    assert_allclose(found, log_mass(k, means).astype(float), rtol=1e-14)

    n, p = 2.0**49, mpmath.mpf(0.375)
    k = 0.375 * n + np.array([-7e7, -3, 0, 1e7, 9e7])
    exact = [float(mpmath.binomial(n, x) * p**x * (1 - p) ** (n - x)) for x in k]
    assert_allclose(jax.jit(counts._binomial_mass)(k - 0.375 * n, 0.375 * n, n), exact, rtol=1e-13)


@mpmath.workdps(120)
def test_logarithms_keep_their_digits():
    x = np.r_[np.geomspace(1e-30, 1e3, 300), -np.geomspace(1e-30, 0.999, 300), -0.3, 0.42]
    line = [mpmath.log1p(value) - value for value in x]
    parabola = [rest + mpmath.mpf(value) ** 2 / 2 for rest, value in zip(line, x, strict=True)]
    assert_allclose(jax.jit(log1p_less_line)(x), np.array(line, float), rtol=3e-15)
    assert_allclose(jax.jit(log1p_less_parabola)(x), np.array(parabola, float), rtol=2e-14)
