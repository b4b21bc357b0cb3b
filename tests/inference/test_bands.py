import math

import numpy as np
import pytest
from oracles import Z
from scipy import special, stats

import procsim as ps
from procsim.inference._local_levels import coverage


def share_held(band, u):
    """Of rows of ordered cdf values, at the data 0, 1, … of the band."""
    (lower, _), (_, upper) = band(band.x), band(band.x - 0.5)
    return ((lower <= u) & (u <= upper)).all(axis=1).mean()


@pytest.mark.parametrize("n", [1, 7, 100])
def test_the_recursion_gives_kolmogorovs_exact_law(n):
    d, rank = 0.9 / n**0.5, np.arange(1, n + 1)
    held = coverage(np.clip(rank / n - d, 0, 1), np.clip((rank - 1) / n + d, 0, 1))
    assert held == pytest.approx(stats.kstwo.cdf(d, n), rel=1e-11)


def test_equal_local_levels_against_stecks_determinant():
    band, rank = ps.ecdf_band(range(8), 0.9, "equal_local"), np.arange(1, 9)
    lower, upper = stats.beta(rank, rank[::-1]).interval(1 - band.critical_value)
    np.testing.assert_allclose(band.lower, lower)
    np.testing.assert_allclose(band.upper, [*upper[1:], 1])
    power = rank - rank[:, None] + 1
    matrix = np.maximum(upper[:, None] - lower, 0) ** abs(power) * special.rgamma(power + 1)
    assert math.factorial(8) * np.linalg.det(matrix) == pytest.approx(0.9, abs=1e-9)


@pytest.mark.parametrize("method", ["ks", "equal_local"])
@pytest.mark.parametrize(("n", "family"), [(1, None), (300, None), (20, "normal")])
def test_coverage(method, n, family):
    band = ps.ecdf_band(range(n), 0.9, method, family=family, reps=2e4, seed=1)
    x = np.sort(np.random.default_rng(2).normal(size=(20_000, n)))
    u = stats.norm.cdf(stats.zscore(x, axis=1, ddof=1) if family else x)
    assert band.reps == (20_000 if family else 0)
    assert abs(share_held(band, u) - 0.9) < Z * math.sqrt(0.09 * (1 + bool(family)) / len(x))


def test_ties_and_the_ends():
    band, d = ps.ecdf_band([3, 1, 3, 2], 0.5), stats.kstwo.ppf(0.5, 4)
    assert band.x.tolist() == [1, 2, 3]
    assert band.ecdf.tolist() == [0.25, 0.5, 1]
    expected = [[0, 0.5 - d, 1 - d, np.nan], [d, 0.5 + d, 1, np.nan]]
    np.testing.assert_allclose(band([-np.inf, 2.5, 3, np.nan]), expected)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([1, 2], {"level": 95}, "write 0.95"),
        ([1, np.nan], {}, r"data\[1\] is missing"),
        ([1, 2], {"method": "dkw"}, "unknown method"),
        (range(10**5), {"method": "equal_local"}, "at most 20,000"),
        ([1, 2], {"family": "normal"}, "at least 3 points"),
        ([1, 2], {"family": "poisson"}, "discrete"),
        ([-1, 2, 3], {"family": "exponential"}, "value -1, outside the support"),
        ([3, 3, 3], {"family": "exponential"}, "constant"),
    ],
)
def test_mistakes(data, options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.ecdf_band(data, **options)
