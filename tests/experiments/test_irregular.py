"""The uniform model and Hodges' estimator."""

import matplotlib.figure
import numpy as np
import pytest
from oracles import FALSE_ALARM, Z, follows, same_law
from scipy import integrate, stats

import procsim as ps
from procsim.experiments import hodges, lan

REPS = 100_000
SIDES = pytest.mark.parametrize("h", [-1.5, 1.5])
HYPOTHESES = pytest.mark.parametrize("under", ["null", "alternative"])


@SIDES
@HYPOTHESES
def test_uniform_is_that_of_a_whole_sample(h, under):
    n, theta = 4, 2
    null, other = stats.uniform(scale=theta), stats.uniform(scale=theta + h / n)
    x = (null if under == "null" else other).rvs((REPS, n), random_state=1)
    llr = (other.logpdf(x) - null.logpdf(x)).sum(axis=1)

    result = ps.simulate(lan(n, "uniform", h, theta, under), REPS, seed=2)
    assert list(result) == ["llr", "singular", "gap"]
    assert result["llr"].failed == 0
    assert np.unique(result["llr"].draws) == pytest.approx(np.unique(llr), rel=1e-14)
    assert same_law(result["singular"].draws, np.isinf(llr).astype(float))
    assert np.array_equal(result["singular"].draws, np.isinf(result["llr"].draws))
    assert same_law(result["gap"].draws, n * (theta - x.max(axis=1)) / theta)


@SIDES
@HYPOTHESES
def test_uniform_reaches_its_limits(h, under):
    result = ps.simulate(lan(10**18, "uniform", h, 2, under), REPS, seed=3)
    chance = 1 - np.exp(-0.75) if (h < 0) == (under == "null") else 0
    assert result["llr"].limit.pmf([-h / 2, h * np.inf]) == pytest.approx([1 - chance, chance])
    assert follows(result["gap"].draws + (under == "alternative") * h / 2, stats.expon.cdf)
    for law in result.values():
        assert ps.compare(law).pvalue > FALSE_ALARM


def test_uniform_path_steps_down_at_the_maximum():
    grid = np.array([-2, -1, 0, 1])
    result = ps.simulate(lan(10, "uniform", 1, grid=grid), 1000, seed=4)
    is_below_maximum = grid < -result["gap"].draws[:, None]
    expected = np.where(is_below_maximum, -np.inf, -10 * np.log(1 + grid / 10))
    assert result["path"].draws == pytest.approx(expected)
    assert result["path"].failed == 0


@pytest.mark.parametrize(("h", "under"), [(-1, "null"), (1, "alternative"), (1, "null")])
def test_plots_take_the_two_point_limit(h, under):
    llr = ps.simulate(lan(20, "uniform", h, under=under), 2000, seed=5)["llr"]
    for plot in (ps.plot.law, ps.plot.difference, ps.plot.qq, ps.plot.tail):
        ax = plot(llr, ax=matplotlib.figure.Figure().add_subplot())
        assert np.isfinite(ax.get_xlim()).all()
        assert any(-h in np.asarray(line.get_xdata()) for line in ax.lines)


@pytest.mark.parametrize(("n", "power", "h"), [(1, 0.25, 0), (100, 0.25, -2.5), (10**4, 0.4, 4)])
def test_hodges_risk_is_the_integral_of_the_loss(n, power, h):
    theta, edge = h / n**0.5, n**-power

    def weighted_loss(mean):
        return n * (mean * (abs(mean) > edge) - theta) ** 2 * stats.norm.pdf(mean, theta, n**-0.5)

    ends = theta + np.array([-12, 12]) / n**0.5
    risk = integrate.quad(weighted_loss, *ends, points=[-edge, edge])[0]
    assert ps.laws.hodges_risk(n, h, power) == pytest.approx(risk, rel=1e-10)


def test_hodges_risk_diverges_between_its_two_limits():
    h = np.linspace(0, 12, 12_001)
    peaks = [ps.laws.hodges_risk(n, h).max() for n in (16, 100, 10**4)]
    assert peaks == pytest.approx([2.5378, 5.5820, 68.891], rel=2e-5)
    assert ps.laws.hodges_risk(10**20, [0, -3, 1e10]) == pytest.approx([0, 9, 1], rel=1e-15)


def test_hodges_loss_is_that_of_a_whole_sample():
    n, h = 16, np.array([-3, 0, 1, 2, 6])
    result = ps.simulate(hodges(n, h), REPS, seed=6)
    loss, excess = result["loss"], result["excess"]
    means = np.random.default_rng(7).normal(size=(REPS, n)).mean(axis=1)
    for column, theta in zip(loss.draws.T, h / 4, strict=True):
        estimates = np.where(abs(means + theta) > 0.5, means + theta, 0)
        assert same_law(column, n * (estimates - theta) ** 2)
    assert np.all(abs(excess.mean()) < Z * excess.stderr.mean())
    assert loss.mean() - excess.mean() == pytest.approx(ps.laws.hodges_risk(n, h))
    assert np.array_equal(loss.grid, h)
    alone = ps.simulate(hodges(n, 2), 100, seed=6)["loss"]
    assert alone.draws == pytest.approx(loss.draws[:100, 3])


@pytest.mark.parametrize(
    "bad", [{"n": 0}, {"power": 0.5}, {"h": "wide"}, {"h": [[1]]}, {"h": []}, {"h": np.nan}]
)
def test_hodges_refusals(bad):
    with pytest.raises(ps.InputError, match=f"^{next(iter(bad))} must"):
        hodges(**{"n": 10} | bad)
