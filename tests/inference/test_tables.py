import math

import numpy as np
import pytest
from oracles import Z
from scipy import stats

import procsim as ps

LEVELS = [0.1, 0.05, 0.025, 0.01]


def test_table_matches_exact_values(reference):
    table = ps.null_table(["ks", "cvm"], [10, 100, math.inf], LEVELS, reps=2e6, seed=1)
    assert list(table) == ["statistic", "n", "level", "critical_value", "stderr", "reps"]
    assert table.attrs["seed"] == 1
    cells = table.set_index(["statistic", "n"]).sort_index()
    for n in (10, 100):
        rows, exact = cells.loc["ks", n], stats.kstwo(n, scale=n**0.5)
        assert np.all(abs(rows.critical_value - exact.isf(LEVELS)) < Z * rows.stderr)
        binomial = np.sqrt(rows.level * (1 - rows.level) / 2e6)
        np.testing.assert_allclose(rows.stderr, binomial / exact.pdf(exact.isf(LEVELS)), rtol=0.12)
        assert set(rows.reps) == {2_000_000}
    for name, law in {"ks": "kolmogorov", "cvm": "cramer_von_mises"}.items():
        rows = cells.loc[name, math.inf]
        np.testing.assert_allclose(rows.critical_value, reference["limit_laws"][law]["isf"], 1e-11)
        assert not rows.stderr.any()


def test_a_row_does_not_depend_on_the_other_rows():
    alone, among = (ps.null_table("ks", n, 0.05, reps=1e4, seed=2) for n in (20, [5, 20]))
    assert alone.critical_value[0] == among.critical_value[1]


def test_tol_applies_to_every_critical_value():
    table = ps.null_table(["ks", "cvm"], [5, 50], [0.1, 0.001], tol=0.02, seed=3)
    assert table.stderr.max() <= 0.02
    assert np.all(table.groupby("n").stderr.max() > 0.01)


def test_unscaled_table_is_the_textbooks():
    with pytest.warns(ps.Notice, match="D tends to 0"):
        table = ps.null_table(["ks", "cvm"], [10, math.inf], 0.05, seed=4, scaled=False)
    assert table.statistic.tolist() == ["ks", "cvm", "cvm"]
    assert table.attrs["symbols"] == {"ks": "D", "cvm": "W²"}
    assert abs(table.critical_value[0] - stats.kstwo(10).isf(0.05)) < Z * table.stderr[0]


def test_a_statistic_with_no_limit_says_why():
    with pytest.warns(ps.Notice, match="berk_jones has no row for n = inf: it grows"):
        table = ps.null_table(["ks", "berk_jones"], math.inf, 0.05)
    assert table.statistic.tolist() == ["ks"]
    with pytest.raises(ps.InputError, match="give a finite n"):
        ps.null_table("higher_criticism", math.inf)


@pytest.mark.parametrize(
    ("tail", "quantiles"), [("upper", [0.9]), ("lower", [0.1]), ("two-sided", [0.05, 0.95])]
)
def test_a_statistic_of_your_own(tail, quantiles):
    smallest = ps.Statistic(lambda u: u.size * u[0], "smallest", limit=stats.expon, tail=tail)
    table = ps.null_table(smallest, [8, math.inf], 0.1, reps=1e5, seed=5)
    finite, limit = table[table.n == 8], table[table.n == math.inf]
    expected = stats.beta(1, 8, scale=8).ppf(quantiles)
    assert np.all(abs(finite.critical_value - expected) < Z * finite.stderr)
    np.testing.assert_allclose(limit.critical_value, stats.expon.ppf(quantiles))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "n must be at least 1"),
        ({"n": 10, "levels": 5}, "for 5% write 0.05"),
        ({"n": 10**9, "levels": 1e-6}, "needs at least 10,000,000 replicates"),
    ],
)
def test_mistakes_are_named_before_any_simulation(options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.null_table("ks", **options)
