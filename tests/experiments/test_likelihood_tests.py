"""Each statistic against its textbook formula, on samples that NumPy draws."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import FALSE_ALARM, Z, same_law
from scipy import stats
from scipy.special import xlogy

import procsim as ps

REPS = 5000


def statistics(*arguments, reps=REPS, **options):
    return ps.simulate(ps.experiments.likelihood_tests(*arguments, **options), reps, seed=1)


def assert_same_laws(result, expected):
    for name, values in expected.items():
        assert result[name].failed == 0
        assert same_law(result[name].draws.round(6), values.round(6)), name


OWN_LAPLACE = ps.Model(
    lambda key, theta: theta + jax.random.laplace(key),
    lambda x, theta: -abs(x - theta) - np.log(2),
    theta=3,
)


@pytest.mark.parametrize("model", ["laplace", OWN_LAPLACE], ids=["built in", "own"])
def test_the_laplace_estimate_is_the_middle_of_the_medians(model):
    x = np.random.default_rng(1).laplace(0.5, size=(10 * REPS, 4))
    median = np.median(x, axis=1)
    gain = (abs(x) - abs(x - median[:, None])).sum(axis=1).clip(0)
    expected = {
        "likelihood_ratio": np.sign(median) * np.sqrt(2 * gain),
        "score": np.sign(x).sum(axis=1) / 2,
        "wald": 2 * median,
    }
    assert_same_laws(statistics(4, model, 1, signed=True), expected)


def test_a_maximum_at_the_edge_of_the_space_is_no_failure():
    n, p = 8, 0.2
    share = np.random.default_rng(2).binomial(n, p, 10 * REPS) / n
    divergence = xlogy(share, share / p) + xlogy(1 - share, (1 - share) / (1 - p))
    with np.errstate(divide="ignore"):
        wald = n * (share - p) ** 2 / (share * (1 - share))
    expected = {
        "likelihood_ratio": 2 * n * divergence,
        "score": n * (share - p) ** 2 / (p * (1 - p)),
        "wald": wald,
    }
    assert_same_laws(statistics(n, "bernoulli", theta=p), expected)


def test_a_vector_parameter():
    n, model = (
        6,
        ps.Model(
            lambda key, theta: theta[0] + theta[1] * jax.random.normal(key),
            lambda x, theta: jax.scipy.stats.norm.logpdf(x, theta[0], theta[1]),
        ),
    )
    x = np.random.default_rng(3).normal(1 / n**0.5, 1 + 0.5 / n**0.5, (10 * REPS, n))
    mean, std, square = x.mean(axis=1), x.std(axis=1), (x * x).mean(axis=1)
    expected = {
        "likelihood_ratio": n * (square - 1 - 2 * np.log(std)),
        "score": n * (mean**2 + (square - 1) ** 2 / 2),
        "wald": n * (mean**2 + 2 * (std - 1) ** 2) / std**2,
    }
    result = statistics(n, model, [1, 0.5], [0, 1])
    assert_same_laws(result, expected)
    assert result["wald"].limit.cdf(3) == pytest.approx(stats.ncx2(2, 1.5).cdf(3))


def test_a_vector_parameter_with_a_kink():
    n, model = (
        7,
        ps.Model(
            lambda key, theta: theta[0] + theta[1] * jax.random.laplace(key),
            lambda x, theta: -abs(x - theta[0]) / theta[1] - jnp.log(2 * theta[1]),
        ),
    )
    x = np.random.default_rng(4).laplace(size=(10 * REPS, n))
    median = np.median(x, axis=1)
    scale = abs(x - median[:, None]).mean(axis=1)
    expected = {
        "likelihood_ratio": 2 * n * (abs(x).mean(axis=1) - 1 - np.log(scale)),
        "wald": n * (median**2 + (scale - 1) ** 2),
    }
    assert_same_laws(statistics(n, model, 0, [0, 1], reps=500), expected)


def test_separated_classes_have_no_estimate_and_are_counted():
    with pytest.warns(ps.Notice, match="failed"):
        result = statistics(5, "logistic_regression", theta=0)
    # At β = 0 the five signs of x·(2y − 1) are fair coins.
    assert abs(result["wald"].failed / REPS - 1 / 16) < Z * (15 / 256 / REPS) ** 0.5
    assert result["likelihood_ratio"].failed == result["wald"].failed
    assert result["score"].failed == 0


def test_dependent_observations_reach_the_limit():
    result = statistics(4000, "ar1", 1, reps=1000, signed=True)
    assert result["wald"].limit.mean() == pytest.approx((4 / 3) ** 0.5)
    assert min(ps.compare(law).pvalue for law in result.values()) > FALSE_ALARM
