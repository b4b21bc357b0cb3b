import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

import procsim as ps
from procsim.experiments import modulus
from procsim.kernels.oscillation import oscillation


def over_all_pairs(sample, delta):
    """√n·ωₙ(δ): the process rises over a closed interval, or falls over an open one."""
    n, u = len(sample), np.r_[0, sample, 1]
    i, j = np.triu_indices(n + 2)
    width = u[j] - u[i]
    rise = (j - i + 1 - n * width)[(i >= 1) & (j <= n) & (width <= delta)]
    fall = (n * np.minimum(delta, width) - (j - i - 1))[i < j]
    return max(rise.max(), fall.max())


def computed(samples, delta):
    with jax.enable_x64(True):
        return np.asarray(jax.jit(oscillation)(samples.T, delta))


def test_known_value():
    assert computed(np.array([[0.1, 0.35, 0.45, 0.95]]), 0.25) / 4 == pytest.approx(0.4)


@pytest.mark.parametrize(("n", "reps"), [(1, 50), (6, 100), (600, 6)])
def test_against_all_pairs(n, reps):
    rng = np.random.default_rng(n)
    # Samples far from uniform have empty blocks, and windows of very different counts.
    samples = np.sort([rng.beta(*[(1, 1), (1, 1), (0.2, 0.5)][i % 3], n) for i in range(reps)])
    for delta in (1e-9, 0.002, 0.05, 0.37, 0.5, 0.9, 1.0):
        assert_allclose(computed(samples, delta), [over_all_pairs(u, delta) for u in samples])


def test_a_crowded_block_between_two_lanes():
    """The block from 0.3 to 0.4 starts at a lane's first rank, and holds the next lane whole."""
    rng = np.random.default_rng(1)
    parts = [(0, 0.29, 200), (0.35, 0.351, 201), (0.44, 0.44, 1), (0.5, 1, 198)]
    sample = np.sort(np.concatenate([rng.uniform(*part) for part in parts]))
    samples = np.tile(sample, (6, 1))
    assert_allclose(computed(samples, 0.1), over_all_pairs(sample, 0.1))


def test_the_whole_width_gives_kuipers_statistic():
    law = ps.simulate(modulus(300, 1), 500, seed=1)["modulus"]
    kuiper = ps.simulate(ps.experiments.edf(300, "kuiper"), 500, seed=1)["kuiper"]
    assert_allclose(law.draws, kuiper.draws, atol=1e-5)
    assert law.limit is ps.laws.kuiper
    assert modulus(300, 0.5).limits["modulus"] is None


def test_the_least_width_gives_one_jump():
    assert_allclose(ps.simulate(modulus(300, 5e-324), 50, seed=1)["modulus"].draws, 300**-0.5)


@pytest.mark.parametrize(
    ("n", "delta", "cause"), [(10**8, 0.1, "at most"), (10, 0, "positive"), (10, 2, "at most 1")]
)
def test_refusals(n, delta, cause):
    with pytest.raises(ps.InputError, match=cause):
        modulus(n, delta)
