"""The argmax and the max of Brownian motion with a drift, against exact laws and identities."""

import jax.numpy as jnp
import numpy as np
import pytest
from oracles import FALSE_ALARM, Z, follows
from scipy import stats

import procsim as ps
from procsim.experiments import brownian_argmax
from procsim.kernels.summit import over_parabola

CHERNOFF_VARIANCE = 0.26355964129961


def draws(reps, *arguments, **keywords):
    result = ps.simulate(brownian_argmax(*arguments, **keywords), reps, seed=1, draws=reps)
    return [law.draws for law in result.values()]


def has_mean(sample, mean):
    return (abs(sample.mean(axis=0) - mean) < Z * stats.sem(sample)).all()


@pytest.mark.parametrize(("a", "b"), [(1, 1), (3e-7, 2e9)])
def test_quadratic_drift(a, b):
    experiment, unit = brownian_argmax(a, b), (a / b) ** (2 / 3)
    argmax, top = (law.draws for law in ps.simulate(experiment, 10**6, seed=1).values())
    assert experiment.limits["argmax"].var() == pytest.approx(unit**2 * CHERNOFF_VARIANCE)
    assert follows(argmax / unit, ps.laws.chernoff.cdf)
    assert has_mean(top, 3 * b * unit**2 * CHERNOFF_VARIANCE)
    assert has_mean(top - 3 * b * argmax**2, 0)
    assert np.unique(argmax).size == np.unique(top).size == 10**6


def test_that_check_rejects_too_few_cells():
    def coarse(stream, replicates):
        return {"argmax": over_parabola(stream, replicates, cells=3).place}

    argmax = ps.simulate(ps.Experiment.from_kernel(coarse), 10**6, seed=1)["argmax"]
    assert not follows(argmax.draws, ps.laws.chernoff.cdf)


def test_absolute_drift():
    a, b = 3, 0.7
    result = ps.simulate(brownian_argmax(a, b, "absolute"), 5 * 10**5, seed=1)
    argmax, top = (law.draws for law in result.values())
    assert all(ps.compare(law).pvalue > FALSE_ALARM for law in result.values())
    assert has_mean(abs(argmax), 3 * (a / (2 * b)) ** 2)
    assert follows(top, lambda x: (1 - np.exp(-2 * b * x / a**2)) ** 2)
    # Given the max, the argmax is the time that a·W(t) + bt takes to reach it.
    assert follows(
        stats.invgauss.cdf(abs(argmax), a**2 / (b * top), scale=(top / a) ** 2), stats.uniform.cdf
    )


def test_own_drift_far_from_zero():
    argmax, top = draws(30_000, 2, 5, lambda t: 1 - jnp.square(t - 1000.3))
    unit = (2 / 5) ** (2 / 3)
    assert follows((argmax - 1000.3) / unit, ps.laws.chernoff.cdf)
    assert has_mean(top, 5 + 15 * unit**2 * CHERNOFF_VARIANCE)
    assert follows((top - top.mean()) / (2 * 1000.3**0.5), stats.norm.cdf)  # a·W(peak) dominates


def test_own_drift_with_a_kink_and_unequal_sides():
    argmax, top = draws(10**5, drift=lambda t: np.where(t > 0, -0.01 * t, 0.03 * t))
    assert has_mean(argmax > 0, 3 / 4)
    assert follows(top, lambda x: np.expm1(-0.02 * x) * np.expm1(-0.06 * x))


def test_path_is_the_process_of_the_argmax_and_the_max():
    a, b, grid = 2, 3, np.array([0.5, -0.2, 0, 1.5, -1, 0.5])
    argmax, top, path = draws(30_000, a, b, grid=grid)
    assert follows(argmax / (a / b) ** (2 / 3), ps.laws.chernoff.cdf)
    assert (path[:, 2] == 0).all()
    assert (path.max(axis=1) <= top).all()
    t = grid[grid != 0]
    motion = (path[:, grid != 0] + b * t**2) / a
    assert has_mean(motion, 0)
    assert has_mean(motion**2, abs(t))
    # Gaussian integration by parts: Cov(max, W(t)) = a·E|[0, argmax] ∩ [0, t]|.
    shared = np.clip(argmax[:, None] * np.sign(t), 0, abs(t))
    assert has_mean(top[:, None] * motion - a * shared, 0)


def test_max_given_the_path_has_the_law_of_its_bridges():
    result = ps.simulate(brownian_argmax(drift="absolute", grid=5), 10**5, seed=1)
    assert all(ps.compare(result[name]).pvalue > FALSE_ALARM for name in ("argmax", "max"))
    gaps = result["max"].draws[:, None] - result["path"].draws
    inside = -np.expm1(-2 * gaps[:, 1:] * gaps[:, :-1] / np.diff(result["path"].grid))
    beyond = -np.expm1(-2 * gaps[:, [0, -1]])
    assert follows(inside.prod(axis=1) * beyond.prod(axis=1), stats.uniform.cdf)
    np.testing.assert_allclose(result["path"].limit.mean(), -abs(result["path"].grid))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": 0}, "a must be a positive"),
        ({"b": 1e-300}, "between 1e-50 and 1e50"),
        ({"drift": "cubic"}, "unknown drift"),
        ({"drift": lambda t: t**2}, "may not exist"),
        ({"drift": lambda t: np.exp(t)}, "may not exist"),
        ({"drift": lambda t: -t}, "may not exist"),
        ({"drift": lambda t: 0 * t}, "may not exist"),
        ({"drift": lambda t: -(abs(t) ** 0.5)}, "may not exist"),
        ({"drift": lambda t: -(t**1.5)}, "NaN at t = -"),
        ({"drift": lambda t: -t if t > 0 else t}, "an array of times"),
        ({"drift": lambda t: np.where(abs(t) < 1, 0, -np.inf)}, "must be finite"),
        ({"drift": lambda t: np.sin(1e4 * t) - t**2}, "too rough"),
        ({"grid": [0, np.nan]}, "finite numbers"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ps.InputError, match=message):
        brownian_argmax(**arguments)
