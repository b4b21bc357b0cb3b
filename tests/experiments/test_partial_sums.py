import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import procsim as ps
from procsim.experiments import partial_sums

TIMES = np.array([1, 0.29, 0, 0.29, 0.655])


@pytest.mark.parametrize(("n", "ranks"), [(100, [100, 29, 65]), (2501, [2501, 725, 1638])])
def test_sums_of_exponentials_are_gamma(n, ranks):
    path = ps.simulate(partial_sums(n, TIMES, stats.expon(4, 9)), 10_000, seed=1)["path"]
    assert (path.draws[:, 2] == 0).all()
    for k, column in zip(ranks, path.draws.T[[0, 1, 4]], strict=True):
        assert stats.kstest(column * np.sqrt(n) + k, stats.gamma(k).cdf).pvalue > 1e-4
    assert_allclose(path.limit.cov(), np.minimum.outer(TIMES, TIMES))


def test_every_cut_of_one_walk_agrees_with_its_steps():
    def walk(n):
        result = ps.simulate(partial_sums(n, np.minimum(np.arange(9002) / n, 1)), 20, seed=2)
        return result["path"].draws[:, : n + 1] * np.sqrt(n), result["sup"].draws * np.sqrt(n)

    whole, _ = walk(9001)
    steps = np.diff(whole).ravel()
    assert stats.kstest(steps, stats.uniform(-np.sqrt(3), np.sqrt(12)).cdf).pvalue > 1e-3
    for n in (1, 2, 129, 511, 513, 4097, 9001):
        path, sup = walk(n)
        assert_allclose(path, whole[:, : n + 1], atol=1e-10)
        assert_allclose(sup, abs(path).max(axis=1))


def test_sup_tends_to_that_of_brownian_motion():
    n = 2500
    sup = ps.simulate(partial_sums(n, TIMES, "normal"), 50_000, seed=3)["sup"]
    shortfall = -special.zeta(0.5) / np.sqrt(2 * np.pi * n)  # of a maximum over n steps
    assert ps.compare(sup, sup.limit(loc=-shortfall)).pvalue > 1e-3


@pytest.mark.parametrize("x", [0.08, 0.3, 1.25, 1.26, 4, 21])
def test_law_of_the_supremum(x):
    def cdf(x):  # by reflection
        return sum(
            (-1) ** abs(k) * (mpmath.ncdf((2 * k + 1) * x) - mpmath.ncdf((2 * k - 1) * x))
            for k in range(-int(15 / x) - 2, int(15 / x) + 3)
        )

    with mpmath.workdps(150):
        at, step = mpmath.mpf(x), mpmath.mpf(1e-20)
        value = cdf(at)
        expected = [float(y) for y in (value, 1 - value, (cdf(at + step) - value) / step)]
    law = ps.laws.motion_supremum
    assert_allclose([law.cdf(x), law.sf(x), law.pdf(x)], expected, rtol=1e-12)


def test_n_is_traced_and_memory_is_flat():
    small, large = partial_sums(10**5), partial_sums(8 * 10**9)
    assert (small.kernel, small.outline.memory) == (large.kernel, large.outline.memory)


@pytest.mark.parametrize("dist", ["cauchy", stats.t(2), stats.t(0.5)])
def test_infinite_variance_is_refused(dist):
    with pytest.raises(ps.InputError, match="finite variance"):
        partial_sums(10, dist=dist)
