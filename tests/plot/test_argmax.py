"""The plot of criteria with their maximisers, and the overview of an estimator."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import procsim as ps
from procsim.engine.result import Result
from procsim.engine.sweep import Sweep
from procsim.laws._gaussian_process import random_line
from procsim.laws._simulated import Output, SimulatedLaw

H = np.linspace(-4, 4, 17)
LINE = random_line("line", H, 1, -(H**2) / 2)
REPS = 500


def estimate(n, limit=LINE, path=True):
    """Z·h − h²/2, which is greatest at Z. The second replicate fails."""
    z = np.random.default_rng(n).standard_normal(REPS)
    z[1] = np.nan
    outputs = {
        Output("error", "e", n, limit and stats.norm()): z,
        Output("raw_error", "r", n): z / n**0.5,
    }
    if path:
        outputs[Output("path", "M", n, limit, H)] = np.outer(z, H) - H**2 / 2
    laws = {one.name: SimulatedLaw(one, REPS, x, x) for one, x in outputs.items()}
    return Result(laws, REPS, 1, "toy", "cpu")


def marks(ax):
    return [line.get_xydata()[0] for line in ax.lines if len(line.get_xydata()) == 1]


def test_marks_are_the_exact_maximisers_of_the_paths_drawn():
    result = estimate(10)
    left, right = ps.plot.argmax(result, count=2, ax=Figure().subplots(1, 2))
    curves = [line.get_ydata() for line in left.lines if len(line.get_ydata()) == H.size]
    np.testing.assert_array_equal(curves, [*result["path"].draws[[0, 2]], -(H**2) / 2])
    np.testing.assert_array_equal([x for x, _ in marks(left)], result["error"].draws[[0, 2]])
    np.testing.assert_array_equal([y for _, y in marks(right)], LINE.rvs(2, 0).max(axis=1))


def test_without_a_limit_the_mean_path_stands_for_the_drift(ax):
    assert ps.plot.argmax(estimate(10, limit=None), ax=ax) == [ax]
    assert "mean path" in ax.get_legend_handles_labels()[1]


def test_refusals():
    with pytest.raises(ps.InputError, match="give a grid"):
        ps.plot.argmax(estimate(10, path=False))
    with pytest.raises(ps.InputError, match=r"sweep\[n\]"):
        ps.plot.argmax(Sweep({"n": [10]}, 1, [estimate(10)]))


def test_overview_of_an_estimator_gives_the_raw_error_its_rate_alone():
    sizes = [10, 1000]
    axes = ps.plot.overview(Sweep({"n": sizes}, 1, [estimate(n) for n in sizes])).axes
    assert [ax.get_title("left") for ax in axes] == ["error", "", "", "", "path", "", "", ""]
    assert [ax.get_ylabel() for ax in axes[2:4]] == ["sup |cdf − limit cdf|", "median of |r|"]
    assert [len(marks(ax)) for ax in axes[4:7]] == [3, 3, 3]
