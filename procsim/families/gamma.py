"""The gamma family, with density proportional to xᵃ⁻¹·exp(−x)."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates, a: Array) -> Array:
    # Gamma(a) is Gamma(a + 1)·U^(1/a), which reaches the shapes under 1.
    return variates.gammas(a + 1) * jnp.exp(-variates.exponentials() / a)


gamma = Family("gamma", stats.gamma, _draw)
