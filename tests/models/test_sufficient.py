"""The models that draw a sufficient statistic in place of a sample."""

import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import FALSE_ALARM, Z, follows, same_law
from scipy import stats

import procsim as ps
from procsim import models
from procsim.experiments import lan
from procsim.kernels.stream import Stream
from procsim.models.base import Local

REPS = 50_000
# By model: θ, h, the law of an observation, its score and the Fisher information.
CASES = {
    "normal": ([3.0], [0.8], stats.norm, lambda x, m: [x - m], lambda m: [1]),
    "normal_location_scale": (
        [3.0, 2.0],
        [0.8, -0.6],
        stats.norm,
        lambda x, m, s: [(x - m) / s**2, (x - m) ** 2 / s**3 - 1 / s],
        lambda m, s: [1 / s**2, 2 / s**2],
    ),
    "exponential": (
        [2.0],
        [-0.8],
        lambda rate: stats.expon(scale=1 / rate),
        lambda x, rate: [1 / rate - x],
        lambda rate: [1 / rate**2],
    ),
    "poisson": ([3.25], [1.3], stats.poisson, lambda x, m: [x / m - 1], lambda m: [1 / m]),
    "bernoulli": (
        [0.375],
        [0.3],
        stats.bernoulli,
        lambda x, p: [(x - p) / (p * (1 - p))],
        lambda p: [1 / (p * (1 - p))],
    ),
}


def log_density(law, x):
    return law.logpmf(x) if hasattr(law, "pmf") else law.logpdf(x)


def plain(vector):
    return vector if len(vector) > 1 else vector[0]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("n", "under"), [(1, "null"), (2, "alternative"), (30, "alternative")])
def test_laws_are_those_of_sums_over_a_sample(name, n, under):
    theta, h, law, score, information = CASES[name]
    null, other = law(*theta), law(*np.add(theta, np.divide(h, n**0.5)))
    x = (null if under == "null" else other).rvs((REPS, n), random_state=1)
    llr = (log_density(other, x) - log_density(null, x)).sum(axis=1)
    scores = np.sum(score(x, *theta), axis=2).T / n**0.5
    remainder = llr - scores @ h + np.square(h) @ information(*theta) / 2

    result = ps.simulate(lan(n, name, plain(h), plain(theta), under), REPS, seed=2)
    for output, expected in {"llr": llr, "score": scores, "remainder": remainder}.items():
        found = result[output].draws.reshape(REPS, -1).T
        for ours, theirs in zip(found, expected.reshape(REPS, -1).T, strict=True):
            assert same_law(ours.round(7), theirs.round(7))
    if name == "normal":
        assert not result["remainder"].draws.any()


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("under", ["null", "alternative"])
def test_limits_are_reached(name, under):
    theta, h, *_ = CASES[name]
    result = ps.simulate(lan(10**18, name, plain(h), plain(theta), under), REPS, seed=3)
    assert ps.compare(result["llr"]).pvalue > FALSE_ALARM
    assert abs(result["remainder"].draws).max() < 1e-7


def log_likelihood(name, n, statistic, null, *theta):
    """Up to a constant, from the statistic as the model centres it at the null."""
    first, log = statistic[0], mpmath.log
    if name == "normal":
        return -n * (null[0] + first / mpmath.sqrt(n) - theta[0]) ** 2 / 2
    if name == "normal_location_scale":
        gap, scale = theta[0] - null[0], null[1]
        squares = scale**2 * (statistic[1] + n) - 2 * gap * scale * first + n * gap**2
        return -n * log(theta[1]) - squares / (2 * theta[1] ** 2)
    if name == "exponential":
        return n * log(theta[0]) - theta[0] * (first + n) / null[0]
    total = first + n * null[0]
    if name == "poisson":
        return total * log(theta[0]) - n * theta[0]
    return total * log(theta[0]) + (n - total) * log(1 - theta[0])


@pytest.mark.parametrize(
    ("name", "theta"),
    [*((name, case[0]) for name, case in CASES.items()), ("bernoulli", [0.5])],
)
@mpmath.workdps(80)
def test_nothing_cancels(name, theta, x64):
    _, h, _, _, information = CASES[name]
    expand = jax.jit(models.resolve(name)[0].expand)
    null, steps = [mpmath.mpf(x) for x in theta], [mpmath.mpf(x) for x in h]
    for n in (1, 64, 10**4, 10**8, 10**12, 10**18):
        rate = n**0.5
        statistics = np.array([[-0.3, 0.7], [2.5, -1.9]])[:, : len(h)]
        statistics *= 1 if name == "normal" else rate
        local = Local(float(n), rate, np.array(theta), np.array([h]), np.zeros(len(h)))
        found = expand(statistics, local)
        for row, statistic in enumerate(statistics):

            def at(*theta, n=n, statistic=statistic):
                return log_likelihood(name, n, [mpmath.mpf(x) for x in statistic], null, *theta)

            llr = at(*(x + step / rate for x, step in zip(null, steps, strict=True))) - at(*null)
            score = [mpmath.diff(at, null, order) / rate for order in np.eye(len(h), dtype=int)]
            curvature = mpmath.fdot(information(*null), [step**2 for step in steps])
            remainder = llr - mpmath.fdot(score, steps) + curvature / 2
            for output, exact in {"llr": llr, "score": score, "remainder": remainder}.items():
                assert_allclose(found[output][row], np.array(exact, float), rtol=1e-13, atol=1e-50)


@pytest.mark.parametrize("name", CASES)
def test_samples_densities_and_scores(name, x64):
    theta, h, law, score, information = CASES[name]
    model, theta = models.resolve(name, plain(theta))
    step = np.divide(h, 3)

    @jax.jit
    def observe(key):
        x = model.samples(Stream(key), jnp.arange(2000, dtype=np.uint64), 9, theta).ravel()
        each = jax.vmap(lambda x: (model.log_density(x, theta), model.score(x, theta)))
        return x, *each(x), jax.vmap(lambda x: model.log_ratio(x, theta, step))(x)

    x, densities, scores, ratios = map(np.asarray, observe((np.uint32(5), np.uint32(6))))
    assert same_law(x, law(*theta).rvs(REPS, random_state=4))
    assert same_law(x, model.law(theta).rvs(REPS, random_state=4))
    assert_allclose(densities, log_density(law(*theta), x), atol=1e-13)
    assert_allclose(ratios, log_density(law(*theta + step), x) - densities, atol=1e-13)
    assert_allclose(scores.T, score(x, *theta), atol=1e-12)
    assert_allclose(model.information(theta).matrix, np.diag(information(*theta)), rtol=1e-14)


def test_poisson_remainder_has_its_second_order_limit():
    n, h, theta = 10**16, 1.5, 2.0
    draws = ps.simulate(lan(n, "poisson", h, theta), REPS, seed=5)["remainder"].draws
    limit = stats.norm(h**3 / (3 * theta**2), h**2 / (2 * theta**1.5))
    assert follows(n**0.5 * draws, limit.cdf)


@pytest.mark.parametrize(
    ("dist", "name", "theta"),
    [
        (stats.expon(scale=4), "exponential", 0.25),
        (stats.poisson(7), "poisson", 7),
        (stats.bernoulli(0.2), "bernoulli", 0.2),
    ],
)
def test_a_frozen_distribution_gives_theta(dist, name, theta):
    runs = [ps.simulate(x, 9, seed=1) for x in (lan(99, dist, 1), lan(99, name, 1, theta))]
    assert np.array_equal(runs[0]["llr"].draws, runs[1]["llr"].draws)


def test_the_normals_scale_is_its_own():
    score = ps.simulate(lan(5, stats.norm(1, 4), 2, under="alternative"), REPS, seed=6)["score"]
    assert follows(score.draws, stats.norm(2 / 16, 1 / 4).cdf)
    assert abs(score.mean() - score.limit.mean()) < Z * score.stderr.mean()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("bernoulli", 3), "outside the parameter space"),
        (("poisson", 1, 0), "outside the parameter space"),
        (("normal_location_scale", [0, -5]), "outside the parameter space"),
        ((stats.poisson(2, loc=1), 1), "loc 0"),
        ((stats.poisson([1, 2]), 1), "single numbers"),
        ((stats.expon(scale=0), 1), "no single member"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(ps.InputError, match=cause):
        lan(9, *arguments)
