"""The two argmax laws against their textbook formulas in high precision."""

import functools

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate

from procsim.laws import change_point, chernoff


def assert_values(law, x, pdf, sf):
    assert_allclose(law.pdf([-x, x]), float(pdf), rtol=1e-11)
    assert_allclose([law.cdf(-x), law.sf(x)], float(sf), rtol=1e-11)
    assert_allclose([-law.ppf(float(sf)), law.isf(float(sf))], x, rtol=1e-11)


@functools.cache
def transform(line):
    """Nodes and terms of the trapezoid rule for g on Re s = line, which suits x near √(line/2)."""
    nodes = [mp.mpc(line, k) for k in range(110)]
    return [(s, mp.cbrt(2) / mp.airyai(s / mp.cbrt(2)) / (1 if s.imag else 2)) for s in nodes]


@functools.cache
def residues():
    zeros = [mp.airyaizero(k) for k in range(1, 17)]
    return [(mp.cbrt(2) * zero, mp.cbrt(4) / mp.airyai(zero, 1)) for zero in zeros]


@pytest.mark.parametrize("x", [1.7, 2.5, 3.3, 4.4, 5.2])
def test_chernoff_far_out(x):
    # Both factors of the density are sums of exponentials, so the tail integrates term by term.
    with mp.workdps(30):
        terms = [
            (s - rate, weight * residue * mp.exp((rate - s) * x) / (2 * mp.pi))
            for s, weight in transform(12 if x < 4 else 50)
            for rate, residue in residues()
        ]
        pdf, sf = mp.fsum(term for _, term in terms), mp.fsum(term / rate for rate, term in terms)
    assert_values(chernoff, x, pdf.real, sf.real)


def test_chernoff_in_the_centre(reference):
    x, steps = [0, 0.01, 0.4, 0.999, 1.001], np.arange(-90, 91) / 3
    weights = np.array([complex(1 / mp.airyai(1j * step / mp.cbrt(2))) for step in steps])
    left, right = (np.exp(sign * np.outer(x, steps)) @ weights for sign in (1j, -1j))
    assert_allclose(chernoff.pdf(x), (left * right).real * 4 ** (1 / 3) / 72 / np.pi**2, rtol=1e-12)
    moments = reference["chernoff_moments"]
    assert_allclose(chernoff.var(), moments["variance"], rtol=1e-13)
    assert_allclose(2 * chernoff.expect(lb=0), moments["mean_absolute"], rtol=1e-12)


@pytest.mark.parametrize("x", [0.01, 0.7, 13, 150, 337, 339, 1000, 5400])
def test_change_point(x):
    def sf(x):
        root = mp.sqrt(x)
        normal_tails = (x + 5) * mp.ncdf(-root / 2) - 3 * mp.exp(x) * mp.ncdf(-3 * root / 2)
        return normal_tails / 2 - mp.sqrt(x / (2 * mp.pi)) * mp.exp(-x / 8)

    with mp.workdps(50):
        assert_values(change_point, x, -mp.diff(sf, mp.mpf(x)), sf(mp.mpf(x)))


@pytest.mark.parametrize("law", [chernoff, change_point])
def test_symmetry_and_moments(law):
    x = np.logspace(-20, 3, 50)
    assert_array_equal(law.cdf(-x), law.sf(x))
    assert (law.cdf(0), law.median(), law.mean(), law.moment(5)) == (0.5, 0, 0, 0)
    orders = np.array([0, 2, 4, 6, 10])
    half = integrate.tanhsinh(lambda x, n: x**n * law.pdf(x), 0, law.isf(1e-60), args=(orders,))
    assert_allclose([law.moment(n) for n in orders], 2 * half.integral, rtol=1e-11)
