"""The exact laws against closed forms, and against other formulas in high precision."""

import functools
import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from procsim import laws

RTOL = 1e-11


def assert_tails(law, x, cdf):
    """Both tails and their inverses, given the cdf to enough digits for the smaller tail."""
    lower, upper = float(cdf), float(1 - cdf)
    assert_allclose([law.cdf(x), law.sf(x)], [lower, upper], rtol=RTOL)
    assert_allclose(law.ppf(lower) if lower < upper else law.isf(upper), x, rtol=RTOL)


@pytest.fixture(autouse=True)
def _enough_digits_for_one_minus_1e_minus_100():
    with mp.workdps(130):
        yield


@pytest.mark.parametrize(
    "name",
    [
        "kolmogorov",
        "kuiper",
        "cramer_von_mises",
        "watson",
        "anderson_darling",
        "chernoff",
        "change_point",
    ],
)
def test_reference_values(name, reference):
    law, expected = laws.LAWS[name], reference["limit_laws"][name]
    x, sf = np.transpose(expected["sf"])
    assert_allclose(law.sf(x), sf, rtol=1e-12)
    assert_allclose(law.isf(reference["levels"]), expected["isf"], rtol=1e-13)


def kolmogorov_cdf(x):
    return 1 - 2 * mp.fsum((-1) ** (k - 1) * mp.exp(-2 * k**2 * x**2) for k in range(1, 200))


def kuiper_cdf(x):
    return 1 - 2 * mp.fsum((4 * k**2 * x**2 - 1) * mp.exp(-2 * k**2 * x**2) for k in range(1, 200))


THETA_CASES = {
    "smirnov": (lambda x: 1 - mp.exp(-2 * x**2), [1e-50, 1e-3, 0.62, 0.63, 3, 10.8]),
    "kolmogorov": (kolmogorov_cdf, [0.073, 0.3, 0.83, 0.868, 0.869, 3, 10.8]),
    "kuiper": (kuiper_cdf, [0.145, 0.5, 1.253, 1.254, 4, 11]),
    "watson": (lambda x: kolmogorov_cdf(mp.pi * mp.sqrt(x)), [5.4e-4, 0.02, 0.08, 1.5, 11.8]),
}


@pytest.mark.parametrize("name", THETA_CASES)
def test_theta_laws_against_the_upper_series_alone(name):
    law, (cdf, points) = laws.LAWS[name], THETA_CASES[name]
    for x in points:
        assert_tails(law, x, cdf(mp.mpf(x)))
        assert_allclose(law.pdf(x), float(mp.diff(cdf, x)), rtol=RTOL)


def test_kolmogorov_against_scipy():
    x = np.geomspace(0.05, 18, 500)
    assert_allclose(laws.kolmogorov.cdf(x), stats.kstwobign.cdf(x), rtol=1e-12)
    assert_allclose(laws.kolmogorov.sf(x), stats.kstwobign.sf(x), rtol=1e-12)


def smirnov_formula(x, zeros, determinant):
    """The sf of Σ Zₖ²/λₖ, as real integrals between the zeros λₖ of Π (1 - λ/λₖ)."""
    nodes, total = 96, 0
    with mp.workdps(25):
        for k, (low, high) in enumerate(zip(zeros[::2], zeros[1::2], strict=True)):
            if (low - zeros[0]) * x > 80:
                break
            for j in range(nodes):
                z = low + (high - low) * mp.sin(mp.pi * (j + 0.5) / (2 * nodes)) ** 2
                root = mp.sqrt((z - low) * (high - z) / -determinant(z))
                total += (-1) ** k * root * mp.exp(-z * x / 2) / (z * nodes)
    return total


@pytest.mark.parametrize("x", [0.05, 0.166, 0.167, 0.9, 4, 17, 46.2])
def test_cramer_von_mises_against_smirnovs_formula(x):
    zeros = [(k * mp.pi) ** 2 for k in range(1, 41)]
    sf = smirnov_formula(x, zeros, lambda z: mp.sinc(mp.sqrt(z)))
    assert_tails(laws.cramer_von_mises, x, 1 - sf)


@pytest.mark.parametrize("x", [0.25, 0.999, 1.001, 5, 30, 90, 228])
def test_anderson_darling_against_smirnovs_formula(x):
    zeros = [mp.mpf(k * (k + 1)) for k in range(1, 41)]
    sf = smirnov_formula(x, zeros, lambda z: -mp.cospi(mp.sqrt(z + 0.25)) / (mp.pi * z))
    assert_tails(laws.anderson_darling, x, 1 - sf)


@pytest.mark.parametrize("x", [1.9e-4, 5.4e-4, 3e-3, 0.02])
def test_cramer_von_mises_lower_tail_against_the_bessel_series(x):
    def term(j):
        z = mp.mpf(4 * j + 1) ** 2 / (16 * mp.mpf(x))
        return abs(mp.binomial(-0.5, j)) * mp.sqrt(4 * j + 1) * mp.exp(-z) * mp.besselk(0.25, z)

    with mp.workdps(20):
        assert_tails(laws.cramer_von_mises, x, (term(0) + term(1)) / (mp.pi * mp.sqrt(x)))


@pytest.mark.parametrize("x", [1.9e-3, 5.3e-3, 0.03, 0.15])
def test_anderson_darling_lower_tail_against_their_series(x):
    # The second term of the series is exp(-3π²/x) of the first.
    with mp.workdps(20):
        rate = mp.pi**2 / (8 * x)
        integral = mp.quad(lambda w: mp.exp(x / (8 + 8 * w**2) - rate * w**2), [0, 0.1, 0.5, 4])
        assert_tails(laws.anderson_darling, x, mp.sqrt(2 * mp.pi) / x * mp.exp(-rate) * integral)


@functools.cache
def airy_slope_zero(j, digits):
    with mp.workdps(digits):
        return -mp.airyaizero(j, derivative=1) / mp.cbrt(2)


def johnson_killeen_cdf(x, digits):
    total = 0
    with mp.workdps(digits):
        for j in range(1, 1000):
            scale = airy_slope_zero(j, digits) ** 1.5
            t = x / scale
            psi = mp.cbrt(9 / t) * mp.exp(-2 / (27 * t**2)) * mp.airyai(mp.cbrt(3 * t) ** -4)
            total += psi / scale
            if psi < total * mp.eps:
                return mp.sqrt(mp.pi / 2) * total


@pytest.mark.parametrize("x", [0.011, 0.018, 0.06, 0.2, 0.45, 0.719, 0.721, 1, 1.6, 2.4])
def test_bridge_l1_against_the_airy_series(x):
    cdf = johnson_killeen_cdf(x, digits=35)
    assert_tails(laws.bridge_l1, x, cdf)
    assert abs(laws.bridge_l1.cdf(x) - cdf) < 1e-13


@pytest.mark.parametrize("s", [30, 75])
def test_bridge_l1_far_tail_against_its_moments(s):
    # E exp(sX) is decided near x = s/12, where the tail is 1e-17 and 1e-103. Its Taylor
    # coefficients come from dividing the classical expansions of Ai and Ai′.
    count = 900
    u = [
        mp.gamma(3 * k + 0.5) / (mp.gamma(k + 0.5) * mp.factorial(k) * 36**k) for k in range(count)
    ]
    v = [u[k] * (1 + 6 * k) / (1 - 6 * k) for k in range(count)]
    with mp.workdps(25):
        ratio = []
        for k in range(count):
            ratio.append(u[k] - mp.fdot(ratio, v[k:0:-1]))
        expected = mp.sqrt(mp.pi) * mp.fsum(
            r * (s / mp.sqrt(2)) ** k / mp.gamma(1.5 * k + 0.5) for k, r in enumerate(ratio)
        )
    log_x, step = np.linspace(-6, 3, 4000, retstep=True)
    x = np.exp(log_x)
    integral = step * np.sum(x * np.exp(s * x + laws.bridge_l1.logpdf(x)))
    assert_allclose(integral, float(expected), rtol=RTOL)


@pytest.mark.parametrize(
    ("name", "mean", "variance"),
    [
        ("smirnov", math.sqrt(math.pi / 8), 1 / 2 - math.pi / 8),
        (
            "kolmogorov",
            math.sqrt(math.pi / 2) * math.log(2),
            math.pi**2 / 12 - math.pi / 2 * math.log(2) ** 2,
        ),
        ("kuiper", math.sqrt(math.pi / 2), math.pi**2 / 6 - math.pi / 2),
        ("cramer_von_mises", 1 / 6, 1 / 45),
        ("watson", 1 / 12, 1 / 360),
        ("anderson_darling", 1, 2 * (math.pi**2 - 9) / 3),
        ("bridge_l1", math.sqrt(2 * math.pi) / 8, 7 / 60 - math.pi / 32),
    ],
)
def test_mean_and_variance(name, mean, variance):
    assert_allclose(laws.LAWS[name].stats(), [mean, variance], rtol=2e-14)


LEVELS = np.array([1e-100, 1e-40, 1e-12, 1e-4, 0.05, 0.3, 0.5])


def probes(law):
    return np.r_[law.ppf(LEVELS), law.isf(LEVELS)]


@pytest.mark.parametrize(("count", "weight"), [(1, 1), (2, 0.3), (3, 1e-120), (7, 1e90), (2000, 2)])
def test_equal_weights_give_chi_squared(count, weight):
    law = laws.quadratic_form([weight] * count)
    exact = stats.chi2(count, scale=weight)
    x = np.r_[exact.isf(LEVELS), exact.ppf(LEVELS)]
    for point in x:
        cdf = mp.gammainc(count / 2, 0, mp.mpf(point) / weight / 2, regularized=True)
        assert_tails(law, point, cdf)
    assert_allclose(law.pdf(x), exact.pdf(x), rtol=1e-9)
    assert_allclose(law.pdf(0), exact.pdf(0), rtol=RTOL)
    assert_allclose(law.stats(moments="mvsk"), exact.stats(moments="mvsk"), rtol=1e-14)


@pytest.mark.parametrize(
    "weights", [[1, 0.5], [1, 1 - 1e-9, 0.2], [1, 1e-8], [1e6, 1, 1e-6, 1e-12, 1e-30]]
)
def test_paired_weights_give_a_sum_of_exponentials(weights):
    law = laws.quadratic_form(weights * 2)
    means = [2 * mp.mpf(w) for w in weights]
    for x in probes(law):
        sf = mp.fsum(mp.exp(-x / a) * mp.fprod(a / (a - b) for b in means if b != a) for a in means)
        assert_tails(law, x, 1 - sf)


def test_long_harmonic_spectrum_gives_the_largest_of_exponentials():
    law = laws.quadratic_form(np.repeat(1 / np.arange(1, 1001), 2))
    for x in probes(law):
        assert_tails(law, x, (1 - mp.exp(-x / 2)) ** 1000)


def test_long_spectrum_that_decays_like_a_bridges():
    n = 1000
    law = laws.quadratic_form(np.repeat(1 / np.arange(1, n + 1) ** 2, 2))
    shares = [(-1) ** k * mp.mpf(math.comb(2 * n, n - k)) for k in range(n + 1)]
    for x in probes(law):
        terms = (shares[k] * mp.exp(-(k**2) * mp.mpf(x) / 2) for k in range(1, n + 1))
        assert_tails(law, x, 1 + 2 * mp.fsum(terms) / shares[0])


@pytest.mark.parametrize("small", [0.01, 1e-4])
def test_large_weights_beside_a_cluster(small):
    # An exponential plus a narrow gamma: the cluster is a pole of order 1000 beside the contour.
    law = laws.quadratic_form([1, 1] + [small] * 2000)
    rate = 1 / (2 * mp.mpf(small))
    for x in probes(law):
        plain, tilted = (mp.gammainc(1000, 0, r * x, regularized=True) for r in (rate, rate - 0.5))
        assert_tails(law, x, plain - mp.exp(-x / 2) * (rate / (rate - 0.5)) ** 1000 * tilted)


@pytest.mark.parametrize("x", [0.05, 1, 4, 40, 450])
def test_distinct_weights_against_smirnovs_formula(x):
    weights = [1, 0.6, 0.25, 0.1]
    zeros = [1 / mp.mpf(w) for w in weights]
    sf = smirnov_formula(x, zeros, lambda z: mp.fprod(1 - z * w for w in weights))
    assert_tails(laws.quadratic_form(weights), x, 1 - sf)
