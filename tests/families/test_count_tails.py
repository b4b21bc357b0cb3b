import jax
import mpmath
import numpy as np
import pytest
from scipy import stats

from procsim.families import family_named

MEMBERS = {
    "poisson": [(1e-4,), (7,), (1e6,)],
    "bernoulli": [(0.3,)],
    "binomial": [(1, 0.3), (10, 0.99), (1e8, 0.3)],
    "geometric": [(0.4,), (2**-30,)],  # SciPy rounds 1 − p
    "negative_binomial": [(0.01, 1e-5), (0.6, 1e-6), (2.5, 0.4), (3e8, 1 - 1e-8), (1e6, 0.2)],
}


@pytest.mark.parametrize("name", MEMBERS)
def test_tails_and_masses_are_scipys(name, x64):
    family = family_named(name)
    both = jax.jit(lambda *at: (*family.log_tails(*at), family.log_density(*at)))
    for shapes in MEMBERS[name]:
        law = family.scipy(*shapes)
        k = law.ppf([1e-9, 1e-3, 0.1, 0.4, 0.5, 0.6, 0.9, 0.97, 0.9999])
        found = np.exp(both(k, *(np.full(k.size, float(x)) for x in shapes)))
        np.testing.assert_allclose(found, [law.cdf(k), law.sf(k), law.pmf(k)], rtol=1e-8)


def test_far_poisson_tails_keep_their_digits(x64):
    k, mean = np.array([500.0, 1e8 + 6e4]), np.array([3, 1e8])
    found = jax.jit(family_named("poisson").log_tails)(k, mean)[1]
    for j in range(2):
        first = mpmath.mpf(k[j] + 1)
        with mpmath.workdps(30):
            log_first = float(first * mpmath.log(mean[j]) - mean[j] - mpmath.loggamma(first + 1))
        series = 1 + np.cumprod(mean[j] / (k[j] + 2 + np.arange(10**5))).sum()
        assert float(found[j]) == pytest.approx(log_first + np.log(series), abs=1e-8)
    assert stats.poisson.sf(500, 3) == 0
