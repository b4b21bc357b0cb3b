"""Binning error, measured on the counts that 10¹² replicates would leave on average."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from procsim.laws._bins import BINS, Bins
from procsim.laws._counts import Histogram

REPS = 10**12


class TwoPeaks:
    """A narrow peak far from a broad one."""

    parts = stats.norm(0, 1), stats.norm(1000, 1e-3)

    def cdf(self, x):
        return sum(part.cdf(x) for part in self.parts) / 2

    def ppf(self, q):
        return np.where(q < 0.5, self.parts[0].ppf(2 * q), self.parts[1].ppf(2 * q - 1))


class Arcsine:
    """SciPy's cdf takes a square root near 1, which loses the last bit of x."""

    def cdf(self, x):
        return np.arctan2(np.sqrt(x), np.sqrt(1 - x)) * 2 / np.pi

    def ppf(self, q):
        return np.sin(q * np.pi / 2) ** 2


LAWS = {
    "normal": stats.norm(),
    "far from zero": stats.norm(1e6, 1e-3),
    "tiny": stats.norm(3e-200, 1e-201),
    "uniform": stats.uniform(2.3, 1.4),
    "laplace": stats.laplace(),
    "cauchy": stats.cauchy(5),
    "levy": stats.levy(),
    "twenty decades wide": stats.lognorm(10),
    "pole at zero": stats.chi2(1),
    "two poles": Arcsine(),
    "kolmogorov": stats.kstwobign(),
    "two peaks": TwoPeaks(),
}


@pytest.mark.parametrize("name", LAWS)
@np.errstate(all="ignore")
def test_binning_error_is_under_a_tenth_of_the_standard_error(name):
    law, rng = LAWS[name], np.random.default_rng(0)
    bins = Bins.from_pilot(np.unique(law.ppf(rng.random(2**16))))
    lower, upper = np.clip(bins.edges(np.arange(BINS)), *law.ppf(np.array([1, REPS - 1]) / REPS))
    counts = np.round(REPS * law.cdf(upper)) - np.round(REPS * law.cdf(lower))
    filled = counts > 0
    histogram = Histogram(lower[filled], upper[filled], counts[filled].astype(np.int64))

    tails = np.geomspace(1e-7, 0.499, 20_000)
    x = law.ppf(np.concatenate([tails, 1 - tails]))
    p = law.cdf(x)
    allowed = 0.1 * np.sqrt(p * (1 - p) / REPS)
    # No answer can be finer than the step from one float to the next.
    allowed += law.cdf(np.nextafter(x, np.inf)) - p
    assert np.max(abs(histogram.upto(x) / REPS - p) / allowed) < 1
    assert np.max(abs(law.cdf(histogram.reach(p * REPS)) - p) / allowed) < 1


finite = st.floats(-1e300, 1e300)


@given(st.lists(finite, min_size=1, max_size=30), st.lists(finite, min_size=1, max_size=30))
def test_any_value_falls_inside_its_bin_whatever_the_pilot(pilot, later):
    bins, values = Bins.from_pilot(np.unique(pilot)), np.unique(pilot + later)
    index = bins.locate(values)
    assert np.all(np.diff(index, prepend=0, append=BINS - 1) >= 0)
    lower, upper = bins.edges(index.astype(np.intp))
    rounding = 2 * np.spacing(np.maximum(abs(values), abs(bins.anchors).max()))
    assert np.all((lower - rounding <= values) & (values <= upper + rounding))
