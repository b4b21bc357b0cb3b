import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import procsim as ps
from procsim.experiments import empirical_process

TIMES = np.array([0.9, 0.0, 0.25, 1.0, 0.25, 0.003, 0.5])


@pytest.mark.parametrize("n", [1, 10, 1500, 40_000])
def test_counts_are_binomial_with_the_bridge_covariance(n):
    reps = min(40_000, 10**8 // n)
    result = ps.simulate(empirical_process(n, TIMES), reps, seed=1)
    path = result["path"]
    counts = path.draws * np.sqrt(n) + n * TIMES
    assert_allclose(counts, counts.round(), atol=1e-8)
    assert (path.draws[:, [1, 3]] == 0).all()
    for t, column in zip(TIMES[[0, 2, 5]], counts.round().T[[0, 2, 5]], strict=True):
        k = np.unique(column)
        gap = abs((column[:, None] <= k).mean(axis=0) - stats.binom(n, t).cdf(k)).max()
        assert gap < 2 / np.sqrt(reps)
    bridge = np.minimum.outer(TIMES, TIMES) - np.outer(TIMES, TIMES)
    assert_allclose(path.limit.cov(), bridge, atol=1e-16)
    assert (abs(path.cov() - bridge) <= 4.5 * path.stderr.cov() + 1 / reps).all()
    assert (abs(path.draws).max(axis=1) <= result["sup"].draws + 1e-5).all()


def test_sup_is_the_ks_statistic_of_the_same_seed():
    sup = ps.simulate(empirical_process(10, TIMES), 20_000, seed=2)["sup"]
    ks = ps.simulate(ps.experiments.edf(10), 20_000, seed=2)["ks"]
    assert_allclose(sup.draws, ks.draws, atol=1e-6)
    assert ps.compare(sup, stats.kstwo(10, scale=np.sqrt(10))).pvalue > 1e-3


def test_another_distribution_is_a_change_of_time():
    dist, x = stats.beta(2, 3, scale=10), np.array([-1, 1, 2, 3, 5, 7, 20])
    path = ps.simulate(empirical_process(10, x, dist), 100, seed=3)["path"]
    uniform = ps.simulate(empirical_process(10, dist.cdf(x)), 100, seed=3)["path"]
    assert_allclose(path.draws, uniform.draws)
    assert_allclose([path.grid, path.limit.grid], [x, x])
    assert_allclose(path.limit.var(), dist.cdf(x) * dist.sf(x), atol=1e-16)


def test_a_count_gives_quantiles():
    assert_allclose(empirical_process(5, 5).grids["path"], [0, 0.25, 0.5, 0.75, 1])
    assert_allclose(empirical_process(5, 1).grids["path"], [0.5])
    assert_allclose(empirical_process(5, 3, "cauchy").grids["path"], [-1, 0, 1], atol=1e-15)


def test_a_time_next_to_one_is_resolved():
    """Float32 would round the top point to 1 about 30 times too often."""
    assert empirical_process(1000, [0.5, 1 - 1e-9]).kernel.reader.dtype is np.float64
    assert empirical_process(1000).kernel.reader.dtype is np.float32


def test_n_is_traced_and_memory_is_flat():
    small, large = empirical_process(10**7), empirical_process(10**12)
    assert (small.kernel, small.outline.memory) == (large.kernel, large.outline.memory)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        (0, "at least 1"),
        (0.5, "count"),
        (10**7, "at most"),
        ("fine", "whole number"),
        ([], "flat list"),
        ([[0.1, 0.2]], "flat list"),
        (None, "flat list"),
        (["a"], "list of numbers"),
        ([0.1, np.nan], "finite"),
    ],
)
def test_bad_grids(grid, cause):
    with pytest.raises(ps.InputError, match=cause):
        empirical_process(10, grid)
