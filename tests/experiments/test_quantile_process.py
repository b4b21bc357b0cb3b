import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import procsim as ps
from procsim.experiments import quantile_process
from procsim.kernels.tabulated import quantile, tabulate

TIMES = np.array([0.9, 0.07, 0.25, 0.25, 0.503])


@pytest.mark.parametrize(
    ("n", "ranks", "dist"),
    [
        (1, [1, 1, 1, 1, 1], stats.uniform()),
        (100, [90, 7, 25, 25, 51], stats.uniform(3, 2)),
        (100, [90, 7, 25, 25, 51], stats.gamma(0.5, 1, 3)),
        (3000, [2700, 210, 750, 750, 1509], stats.norm()),
    ],
)
def test_order_statistics_have_their_beta_laws(n, ranks, dist):
    path = ps.simulate(quantile_process(n, TIMES, dist), 4000, seed=1)["path"]
    u = dist.cdf(path.draws / np.sqrt(n) + dist.ppf(TIMES))
    for k, column in zip(ranks, u.T, strict=True):
        assert stats.kstest(column, stats.beta(k, n + 1 - k).cdf).pvalue > 1e-4
    assert_allclose(path.limit.std(), np.sqrt(TIMES * (1 - TIMES)) / dist.pdf(dist.ppf(TIMES)))


@pytest.mark.parametrize(
    ("n", "dist", "low", "high"),
    [(7, stats.uniform(0, 3), 0, 1), (1100, stats.t(3, 5, 2), 0.0301, 0.9507)],
)
def test_sup_is_reached_next_to_a_step(n, dist, low, high):
    steps = np.arange(n + 1) / n
    times = np.r_[steps, steps + 1e-12].clip(low, high)
    result = ps.simulate(quantile_process(n, times, dist), 200, seed=2)
    assert_allclose(result["sup"].draws, abs(result["path"].draws).max(axis=1), rtol=1e-6)


def test_sup_does_not_depend_on_the_inner_grid():
    grids = TIMES, [0.07, 0.07, 0.9, 0.9, 0.9]
    sups = [ps.simulate(quantile_process(3000, g, "normal"), 99, seed=3)["sup"] for g in grids]
    assert_allclose(sups[0].draws, sups[1].draws)
    assert sups[0].limit is None
    limit = quantile_process(5, dist=stats.uniform(0, 3)).limits["sup"]
    assert limit.isf(0.05) == pytest.approx(3 * special.kolmogi(0.05))


@pytest.mark.parametrize(
    "dist",
    [
        *(stats.norm(), stats.laplace(), stats.cauchy(), stats.gumbel_r(), stats.t(0.5)),
        *(stats.gamma(0.05), stats.gamma(1e6), stats.lognorm(5), stats.weibull_min(0.1)),
    ],
)
def test_table_of_quantiles(dist):
    u = special.expit(np.linspace(-30, 15, 1001))
    with jax.enable_x64(True):
        values = np.asarray(jax.jit(quantile)(tabulate(dist, u), u))
    assert_allclose(values, dist.ppf(u), rtol=1e-9, atol=1e-13 * (dist.support()[0] < 0))


@pytest.mark.parametrize(
    ("grid", "dist", "cause"),
    [
        ([0.5, 1], "normal", "strictly between"),
        ([1.5], "uniform", "between 0 and 1"),
        ([1e-40], "normal", "at least"),
        (5, stats.gamma(0.001), "too steep"),
        (5, stats.weibull_min(0.002), "too steep"),
    ],
)
def test_refusals(grid, dist, cause):
    with pytest.raises(ps.InputError, match=cause):
        quantile_process(10, grid, dist)


@pytest.mark.parametrize("dist", [stats.halfnorm(), stats.triang(0)])
@pytest.mark.parametrize("times", [None, TIMES])
def test_a_table_needs_no_digits_in_tails_that_it_is_not_asked_for(dist, times):
    with jax.enable_x64(True):
        values = np.asarray(jax.jit(quantile)(tabulate(dist, times), TIMES))
    assert_allclose(values, dist.ppf(TIMES), rtol=1e-12)


def test_a_table_refuses_a_dist_with_no_shape_clearly():
    with pytest.raises(ps.InputError, match="dist's quantiles"):
        tabulate(stats.halfnorm(), np.array([1e-20]))
