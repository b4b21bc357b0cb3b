"""The Gumbel family of maxima: P(X ≤ x) = exp(−exp(−x))."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return -jnp.log(variates.exponentials())


def _log_density(x: Array) -> Array:
    return -x - jnp.exp(-x)


gumbel = Family("gumbel", stats.gumbel_r, _draw, _log_density)
