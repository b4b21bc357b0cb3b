import csv

import numpy as np
import pytest
from scipy import stats

import procsim as ps

X, Y = [10, 12, 14, 16, 18], [20.5, 21, 25, 30, 19]


@pytest.fixture(autouse=True)
def _data(folder):
    rows = "".join(f"{x};{y}\n".replace(".", ",") for x, y in zip(X, Y, strict=True))
    (folder / "data.csv").write_text(f"Trial 7\n\nx;=y_$\n{rows}")
    (folder / "tied.txt").write_text("1\n2\n2\n3.5\n")
    (folder / "null.py").write_text("from scipy import stats\n\nwide = stats.norm(13, 4)\n")


@pytest.mark.parametrize("null", ["normal(13,4)", "null.py:wide"])
def test_a_full_null_gives_scipy_s_exact_p_value(command, null):
    (row,) = command(f"test data.csv --column X --family {null} --statistic ks --format json").json[
        "rows"
    ]
    expected = stats.kstest(X, stats.norm(13, 4).cdf)
    assert (row["statistic"], row["pvalue"]) == pytest.approx(tuple(expected), rel=1e-9)
    assert (row["stderr"], row["fitted"], row["verdict"]) == (0, "", "not rejected")


def test_a_named_family_is_fitted_and_drawn(command, folder):
    line = "test data.csv --column x --family normal --statistic ks --reps 1e4 --seed 1"
    report = command(f"{line} --format json --plot fit.svg").json
    (row,) = report["rows"]
    assert (row["loc"], row["scale"]) == pytest.approx((14, 10**0.5))
    assert row["statistic"] == pytest.approx(0.136455, abs=1e-6)
    assert row["pvalue"] == pytest.approx(0.9895, abs=4 * row["stderr"])
    assert (row["reps"], report["meta"]["seed"]) == (10**4, 1)
    assert "the fitted cdf" in (folder / "fit.svg").read_text("utf-8")

    (row,) = command(f"{line} --known loc=13,scale=4 --format json").json["rows"]
    assert row["pvalue"] == pytest.approx(stats.kstest(X, stats.norm(13, 4).cdf).pvalue)


def test_two_columns_are_compared(command):
    line = "test data.csv --column 1 --column 2"
    (row,) = csv.DictReader(command(f"{line} --format csv").out.splitlines())
    assert (float(row["pvalue"]), row["verdict"]) == (pytest.approx(2 / 252), "rejected")
    assert "not rejected" in command(f"{line} --level 0.001").out


@pytest.mark.parametrize(
    ("form", "name"),
    [("text", "=y_$"), ("markdown", r"=y\_\$"), ("latex", r"=y\_\$"), ("csv", "'=y_$")],
)
def test_a_column_s_name_stays_text(command, form, name):
    out = command(
        f"test data.csv --column 2 --family normal(0,1) --statistic ks --format {form}"
    ).out
    assert name in out
    assert "rejected" in out
    assert "not rejected" not in out


def test_ties_are_named_once_with_the_option(command):
    _, out, err = command("test tied.txt --family normal(2,1) --statistic ks")
    assert " ".join((out + err).split()).count("--resolution 0.5") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv --family normal", "absent.csv: No such file"),
        ("data.csv --family normal", "--column as one of 1 (x)"),
        ("data.csv --column x", "--family normal"),
        ("data.csv --column x --family gumble", "did you mean 'gumbel'"),
        ("data.csv --column x --family normal --known 3", "loc=0"),
        ("data.csv --column 1 --column 2 --censored 2", "--censored needs a --family"),
    ],
)
def test_a_mistake_gets_one_line(command, arguments, cause):
    status, out, err = command(f"test {arguments}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_an_impossible_null_has_a_verdict_but_no_plot(command, folder):
    (folder / "negative.txt").write_text("-1 2 3")
    status, out, err = command("test negative.txt --family exponential --plot none.png")
    assert (status, err.count("\n")) == (2, 1)
    assert "no fit to draw" in err
    assert "does not follow" in " ".join(out.split())


def test_the_plot_counts_censored_values_and_rounds_the_cdf():
    from matplotlib.figure import Figure

    null = stats.norm(15, 4)
    left, right = ps.plot.fit(X, null, resolution=2, censored=3, ax=Figure().subplots(1, 2))
    (x, ecdf), (_, cdf) = (line.get_data() for line in left.lines)
    at = np.searchsorted(x, X)
    assert ecdf[at] == pytest.approx(np.arange(1, 6) / 8)
    assert cdf[at] == pytest.approx(null.cdf(np.add(X, 1)))
    assert right.lines[0].get_xdata() == pytest.approx(null.ppf((np.arange(5) + 0.5) / 8))
