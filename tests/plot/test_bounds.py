import numpy as np
import pytest
from scipy import stats

import procsim as ps


@pytest.mark.parametrize("n", [1, 10, 1000])
def test_dkw_bounds_the_exact_tail(n):
    epsilon = np.linspace(0, 2.5, 12) / np.sqrt(n)
    bound = ps.bounds.dkw(n, epsilon)
    assert np.all((stats.kstwo.sf(epsilon, n) <= bound) & (bound <= 1))


def test_dkw_and_its_inverse():
    assert ps.bounds.dkw(10, 0.4) == pytest.approx(0.0815244, abs=5e-8)
    n = [3, 10**9]
    np.testing.assert_allclose(ps.bounds.dkw(n, ps.bounds.dkw_epsilon(n, 0.01)), 0.01)


@pytest.mark.parametrize(("n", "epsilon"), [(0, 0.1), (5, -0.1), (5, np.nan), ("5", 0.1)])
def test_dkw_refuses_bad_input(n, epsilon):
    with pytest.raises(ps.InputError, match="must be"):
        ps.bounds.dkw(n, epsilon)
