"""The Weibull family: P(X > x) = exp(−xᶜ)."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates, c: Array) -> Array:
    return jnp.exp(jnp.log(variates.exponentials()) / c)


def _log_density(x: Array, c: Array) -> Array:
    return jnp.log(c) + (c - 1) * jnp.log(x) - jnp.exp(c * jnp.log(x))


weibull = Family("weibull", stats.weibull_min, _draw, _log_density)
