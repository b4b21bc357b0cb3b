"""The local limits of criteria: their moments by formula, and their paths against those."""

import numpy as np
import pytest
from oracles import Z
from scipy import stats

from procsim.laws._gaussian_process import random_line, two_sided_motion

H = np.array([1.5, -2, 0.3, -0.5])
SHARED = np.array([[1.5, 0, 0.3, 0], [0, 2, 0, 0.5], [0.3, 0, 0.3, 0], [0, 0.5, 0, 0.5]])


@pytest.mark.parametrize(
    ("make", "cov"), [(two_sided_motion, 4 * SHARED), (random_line, 4 * np.outer(H, H))]
)
def test_moments_and_paths(make, cov):
    process = make("limit", H, 2, -(H**2))
    np.testing.assert_allclose(process.mean(), -(H**2))
    np.testing.assert_allclose(process.cov(), cov)
    np.testing.assert_allclose(process.std(), np.sqrt(cov.diagonal()))
    centred = process.rvs(50_000, random_state=1) + H**2
    products = centred[:, None] * centred[..., None]
    assert (abs(centred.mean(axis=0)) < Z * stats.sem(centred)).all()
    assert (abs(products.mean(axis=0) - cov) < Z * stats.sem(products)).all()
