import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import procsim as ps
from procsim.experiments import brownian_bridge
from procsim.kernels.brownian import WIDEST_CELL, cell_ends

TIMES = np.array([0.9, 0.0, 0.25, 1.0, 0.25, 0.2501, 0.5])
COVARIANCE = np.minimum.outer(TIMES, TIMES) - np.outer(TIMES, TIMES)


def stays_inside(x, end, width):
    """P(|W| < x throughout | W goes from 0 to `end` in time `width`), by the method of images."""
    k = np.arange(-12, 13)[:, None]
    return ((-1.0) ** k * np.exp(-2 * k * x * (k * x - end) / width)).sum(axis=0)


def test_sup_has_its_exact_law_given_a_single_point():
    result = ps.simulate(brownian_bridge([0.3]), 200_000, seed=1)
    sup, value = result["sup"].draws, result["path"].draws[:, 0]
    assert stats.kstest(sup, stats.kstwobign.cdf).pvalue > 1e-3
    assert stats.kstest(value / np.sqrt(0.21), "norm").pvalue > 1e-3
    level = stays_inside(sup, value, 0.3) * stays_inside(sup, value, 0.7)
    for part in (abs(value) < 0.2, value > 0.5, value < -0.5):
        assert stats.kstest(level[part], "uniform").pvalue > 1e-3
    assert stats.kstest(sup - 0.005, stats.kstwobign.cdf).pvalue < 1e-6


def test_path_at_an_untidy_grid():
    result = ps.simulate(brownian_bridge(TIMES), 50_000, seed=2)
    path = result["path"]
    assert (abs(path.cov() - COVARIANCE) <= 4.5 * path.stderr.cov()).all()
    assert (abs(path.draws).max(axis=1) < result["sup"].draws).all()
    assert ps.compare(result["sup"]).pvalue > 1e-3


@pytest.mark.parametrize("times", [[0], [1], [0.3], [1e-300, 1 - 1e-16], np.linspace(0, 1, 102)])
def test_cells_are_narrow_and_hold_the_grid(times):
    ends = cell_ends(np.array(times))
    assert np.isin([0, 1, *times], ends).all()
    assert ends.size % 2 == 1
    assert 0 < np.diff(ends).min() <= np.diff(ends).max() < WIDEST_CELL + 1e-10


def test_one_extreme_a_cell_is_enough():
    """The law that the rule gives, by quadrature over the ends of each cell."""

    def error(x, width):
        def crossing(a, b):
            density = stats.norm(scale=np.sqrt(width)).pdf
            return density(b - a) - density(2 * x - abs(a + b))

        nodes, weights = x * np.array(special.roots_legendre(200))
        inner = np.linalg.matrix_power(
            crossing(nodes[:, None], nodes) * weights, round(1 / width) - 2
        )
        cdf = np.sqrt(2 * np.pi) * (crossing(0, nodes) * weights) @ inner @ crossing(nodes, 0)
        return abs(cdf - 1 + special.kolmogorov(x))

    assert max(error(x, WIDEST_CELL) for x in np.arange(0.22, 0.5, 0.02)) < 1e-11
    assert error(0.4, 0.04) > 1e-6


def test_limit_draws_paths():
    limit = brownian_bridge(TIMES).limits["path"]
    paths = limit.rvs(40_000, random_state=3)
    error = np.sqrt((np.outer(limit.var(), limit.var()) + COVARIANCE**2) / len(paths))
    assert (abs(np.cov(paths.T) - COVARIANCE) <= 4.5 * error).all()
    assert_allclose([limit.mean(), limit.var()], [0 * TIMES, np.diag(COVARIANCE)])
    assert limit.rvs(random_state=np.random.default_rng(0)).shape == (7,)
    assert limit.rvs((2, 3), random_state=0).shape == (2, 3, 7)
