"""The sample quantile against whole samples, its exact law and its limit."""

import jax
import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import FALSE_ALARM, Z, follows, same_law
from scipy import special, stats

import procsim as ps
from procsim.experiments import sample_quantile
from procsim.kernels.stream import Stream
from procsim.kernels.tabulated import from_quantile

GRID = np.array([-30, -1.5, 0, 0.4, 3])
GAP = stats.rv_histogram(([1, 0, 1], [0, 1, 2, 3]), density=True)
STEP = stats.rv_histogram(([100, 50, 50], [0, 1, 1.51, 2]), density=False)


def criterion(x, theta, q, h):
    def loss(t):
        return ((x - t) * (q - (x < t))).sum(axis=1)

    return np.stack([loss(theta) - loss(theta + each / np.sqrt(x.shape[1])) for each in h], axis=1)


def test_same_samples_as_brute_force(x64):
    stream, replicates = (
        Stream(tuple(jax.device_put(np.uint32([5, 6])))),
        np.arange(50, dtype=np.uint64),
    )
    gamma = jax.jit(lambda shape, substream: stream.gamma(shape, replicates, 0, substream))
    pairs = jax.jit(lambda at: stream.uniforms(replicates[:, None], at, np.arange(20)))
    up, down = (np.stack(pairs(at), axis=-1).reshape(50, -1) for at in (64, 65))
    kernel = jax.jit(sample_quantile(1, grid=GRID).kernel)
    dist = stats.gumbel_r(3, 2)
    for n, q, k in [
        (1, 0.5, 1),
        (2, 0.5, 1),
        (31, 0.5, 16),
        (40, 0.5, 20),
        (25, 0.28, 7),
        (9, 0.99, 9),
    ]:
        below, above = np.array([gamma(float(k), 0), gamma(n + 1.0 - k, 1)])[..., None]
        u = below / (below + above)
        higher = 1 - (1 - u) * np.cumprod(up[:, : n - k] ** (1 / np.arange(n - k, 0, -1)), axis=1)
        lower = u * np.cumprod(down[:, : k - 1] ** (1 / np.arange(k - 1, 0, -1)), axis=1)
        x, theta = dist.ppf(np.hstack([higher, u, lower])), dist.ppf(q)
        estimate = np.median(x, axis=1) if q == 0.5 else np.sort(x)[:, k - 1]
        found = kernel(stream, replicates, **sample_quantile(n, dist, q, GRID).parameters)
        assert_allclose(found["raw_error"], estimate - theta, atol=1e-8)
        assert_allclose(found["path"], criterion(x, theta, q, GRID), atol=1e-8)
        top = np.diag(criterion(x, theta, q, np.asarray(found["error"])))
        assert (top >= np.max(found["path"], axis=1) - 1e-8).all()


def test_path_against_sorted_samples_and_its_limit():
    result = ps.simulate(sample_quantile(10, "laplace", grid=GRID), 20_000, seed=1)
    x = np.random.default_rng(1).laplace(size=(20_000, 10))
    assert same_law(result["raw_error"].draws, np.median(x, axis=1))
    assert not same_law(result["raw_error"].draws, np.sort(x)[:, 4])
    for found, expected in zip(result["path"].draws.T, criterion(x, 0, 0.5, GRID).T, strict=True):
        assert same_law(found.round(6), expected.round(6))

    result = ps.simulate(sample_quantile(1e6, stats.expon(0, 2), 0.75, grid=5), 1500, seed=2)
    path, h = result["path"], np.linspace(-3, 3, 5) * np.sqrt(12)
    assert_allclose(path.limit.mean(), -(h**2) / 16)
    assert_allclose(path.limit.cov(), np.outer(h, h) * 3 / 16)
    assert (abs(path.mean() - path.limit.mean()) <= Z * path.stderr.mean()).all()
    assert (abs(path.std() - path.limit.std()) <= Z * path.stderr.std()).all()


@pytest.mark.filterwarnings("ignore::procsim.Notice")
@pytest.mark.parametrize(
    ("n", "dist", "q", "rank"),
    [
        (1, stats.cauchy(), 0.5, 1),
        (7, stats.triang(0.3), 0.3, 3),
        (5, GAP(), 0.5, 3),
        (10**6 + 1, stats.dweibull(2), 0.5, 500_001),
        (10**12, stats.expon(), 1e-11, 10),
    ],
)
def test_exact_law(n, dist, q, rank):
    error = ps.simulate(sample_quantile(n, dist, q), 50_000, seed=3)["raw_error"]
    assert follows(dist.cdf(error.draws + dist.ppf(q)), stats.beta(rank, n + 1 - rank).cdf)


@pytest.mark.parametrize(
    ("n", "dist", "q", "deviation"),
    [
        (1e12, stats.norm(1e15, 3), 0.5, 3 * np.sqrt(np.pi / 2)),
        (1e15, "cauchy", 0.5, np.pi / 2),
        (1e12, "laplace", 0.5, 1),
        (1e15, "exponential", 0.9, 3),
    ],
)
def test_limit_at_huge_n(n, dist, q, deviation):
    error = ps.simulate(sample_quantile(n, dist, q), 200_000, seed=4)["error"]
    assert_allclose(error.limit.std(), deviation)
    assert ps.compare(error).pvalue > FALSE_ALARM


@pytest.mark.parametrize(("n", "tolerance"), [(10**4, 1e-11), (10**12, 1e-8), (10**15, 1e-6)])
def test_table_against_mpmath(n, tolerance, x64):
    offsets = np.linspace(-5, 5, 21) / np.sqrt(0.09 * n)
    table = sample_quantile(n, q=0.9).parameters["table"]
    with mp.workdps(40):
        start = special.logit(0.9)
        x = [mp.sqrt(2) * mp.erfinv(mp.tanh((mp.mpf(s) + start) / 2)) for s in offsets]
        expected = np.array([each - x[10] for each in x], float)
    found = jax.jit(from_quantile)(table, offsets)
    assert_allclose(found, expected, rtol=0, atol=tolerance * expected[12])


@pytest.mark.parametrize(
    "dist", [stats.dweibull(2), stats.dweibull(0.5), stats.dgamma(3), GAP, STEP]
)
def test_no_limit_without_a_regular_density(dist):
    assert set(sample_quantile(101, dist, grid=3).no_limits) == {"error", "path"}
    assert sample_quantile(101, dist, q=0.4).no_limits == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 1e16}, "at most"),
        ({"n": 5, "q": 50}, "write 0.5"),
        ({"n": 5, "dist": stats.poisson(2)}, "continuous"),
        ({"n": 5, "grid": [np.nan]}, "finite"),
        ({"n": 1e12, "grid": [1e6]}, "narrow"),
        ({"n": 1e15, "dist": "uniform", "q": 1 - 1e-14}, "too coarse"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ps.InputError, match=message):
        sample_quantile(**arguments)
