import jax
import numpy as np
import pytest
from oracles import Z, edf_statistics, follows, same_law
from scipy import stats

import procsim as ps
from procsim.kernels import walk
from procsim.kernels.stream import Stream
from procsim.statistics import STATISTICS

ALL = list(STATISTICS)


def run(n, names, reps, seed=1):
    return ps.simulate(ps.experiments.edf(n, names), reps, seed=seed)


@jax.jit
def of_sample(u):
    return {name: statistic(u) for name, statistic in STATISTICS.items()}


@pytest.mark.usefixtures("x64")
def test_values_worked_by_hand():
    found = of_sample(np.array([0.1, 0.35, 0.45, 0.95]))
    expected = [0.6, 0.6, 0.4, 1, 0.0583333, 0.0527083, 0.371081, 0.900272, 1.206045, 0.195]
    np.testing.assert_allclose([found[name] for name in ALL], expected, atol=5e-7)


@pytest.mark.usefixtures("x64")
@pytest.mark.parametrize("n", [1, 65, 5000])
def test_statistics_of_data_match_the_formulas_far_from_the_null_too(n):
    u = np.sort(np.random.default_rng(n).random((3, n)) ** [[1], [0.5], [3]])
    found = of_sample(u)
    for name, expected in edf_statistics(u.astype(np.longdouble)).items():
        np.testing.assert_allclose(found[name], expected.astype(float), 1e-11, 1e-11, err_msg=name)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 7, 10, 31, 100, 1024, 1025, 3000])
def test_ks_has_its_exact_law(n):
    law = run(n, "ks", 400_000 if n <= 100 else 50_000, seed=n)["ks"]
    levels = np.array([0.99, 0.9, 0.7, 0.5, 0.3, 0.1, 0.05, 0.01, 0.001])
    x = stats.kstwo(n).isf(levels) * n**0.5
    assert np.all(abs(law.sf(x) - levels) < Z * np.sqrt(levels * (1 - levels) / law.reps))


@pytest.mark.parametrize("n", [2, 9, 200])
def test_all_ten_have_the_laws_that_sorting_gives(n):
    result = run(n, ALL, 50_000)
    sorting = edf_statistics(np.sort(np.random.default_rng(n).random((50_000, n))))
    assert [name for name in ALL if not same_law(result[name].draws, sorting[name])] == []


def test_means_that_hold_at_every_n_and_limits_at_large_n():
    result = run(20_000, [name for name in ALL if STATISTICS[name].limit], 10_000)
    for name, mean in {"cvm": 1 / 6, "watson": 1 / 12, "ad": 1}.items():
        assert abs(result[name].mean() - mean) < Z * result[name].stderr.mean()
    assert [name for name, law in result.items() if not follows(law.draws, law.limit.cdf)] == []


def test_small_samples_match_published_values(reference):
    finite = reference["finite_n"]
    for n in (4, 10):
        law, levels = run(n, "cvm", 4e6)["cvm"], [0.1, 0.05, 0.01, 0.001]
        errors = np.hypot(law.stderr.isf(levels), [1e-4, 1e-4, 3e-4, 8e-4])
        assert np.all(abs(law.isf(levels) - finite["cvm"][str(n)]) < Z * errors)
    two = run(2, "cvm", 4e6)["cvm"]
    assert abs(two.cdf(0.05) - 2 * np.pi * (0.05 - 1 / 24)) < Z * two.stderr.cdf(0.05)

    result = run(100, ALL, 200_000)
    levels, values = np.transpose(finite["berk_jones"]["values"])
    law = result["berk_jones"]
    assert np.all(abs(law.isf(levels) - values) < Z * law.stderr.isf(levels))
    law = result["higher_criticism"]
    assert abs(law.isf(0.05) - 4.7244) < Z * law.stderr.isf(0.05)


def test_a_statistic_does_not_depend_on_its_company():
    alone, together = run(9, "ks", 5000)["ks"], run(9, ALL, 5000)["ks"]
    np.testing.assert_allclose(alone.draws, together.draws, atol=1e-6)


def test_a_subset_pays_only_for_what_it_asks():
    def operations(names):
        experiment = ps.experiments.edf(100, names)
        with jax.enable_x64(True):
            kernel = jax.jit(lambda key, *rest: experiment.kernel(Stream(key), *rest))
            arguments = (np.uint32(0),) * 2, np.zeros(8, np.uint64), np.int64(100)
            return kernel.lower(*arguments).as_text()

    assert "stablehlo.log" in operations(["ks", "ad"])
    assert "stablehlo.log" not in operations(["ks", "cvm"])


def test_a_statistic_of_your_own_sees_the_same_sample():
    mean = ps.Statistic(lambda u: u.mean(), name="mean")
    for n in (7, 2500):
        mixed, streamed = run(n, ["ks", mean], 2000), run(n, "ks", 2000)
        np.testing.assert_allclose(mixed["ks"].draws, streamed["ks"].draws, atol=3e-5)
    assert follows(mixed["mean"].draws, stats.norm(0.5, (12 * n) ** -0.5).cdf)


@pytest.mark.parametrize("fault", ["an exponent off by 2%", "knots with too little spread"])
def test_a_slightly_wrong_sampler_fails(fault, monkeypatch):
    log2, gamma = walk.log2_uniform, Stream.gamma
    if fault.startswith("an exponent"):
        n, reps = 50, 10**6
        monkeypatch.setattr(walk, "log2_uniform", lambda *arguments: 1.02 * log2(*arguments))
    else:
        n, reps = 3000, 50_000
        monkeypatch.setattr(
            Stream, "gamma", lambda s, a, *rest: 0.95 * gamma(s, a, *rest) + 0.05 * a
        )
    right = ps.experiments.edf(n, "ks")
    wrong = ps.Experiment.from_kernel(lambda *a, **k: right.kernel(*a, **k), right.parameters)
    draws = ps.simulate(wrong, reps, seed=1)["ks"].draws
    levels = np.array([0.9, 0.5, 0.1])
    beyond = (draws[:, None] > stats.kstwo(n).isf(levels) * n**0.5).mean(axis=0)
    assert np.any(abs(beyond - levels) > Z * np.sqrt(levels * (1 - levels) / reps))


@pytest.mark.parametrize(
    ("n", "statistics", "message"),
    [
        (0, "ks", "n must be at least 1"),
        (2.5, "ks", "whole number"),
        (1e13, "ks", "at most"),
        (1e8, ps.Statistic(sum), "statistic of your own must be at most"),
        (5, "kuipr", "did you mean 'kuiper'"),
        (5, [], "empty"),
        (5, ["ks", ps.Statistic(sum, name="ks")], "two statistics are named"),
        (5, ps.Statistic(lambda u: u[:2], name="pair"), "'pair' must return one number"),
        (5, ps.Statistic(lambda u: np.log(u).sum()), "use jax.numpy"),
    ],
)
def test_mistakes_are_named(n, statistics, message):
    with pytest.raises(ps.InputError, match=message):
        run(n, statistics, 10)
