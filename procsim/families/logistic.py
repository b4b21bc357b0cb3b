"""The logistic family: P(X ≤ x) = 1/(1 + exp(−x))."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    u = variates.uniforms()
    return jnp.log(u / (1 - u))


def _log_density(x: Array) -> Array:
    return -2 * jnp.logaddexp(x / 2, -x / 2)


logistic = Family("logistic", stats.logistic, _draw, _log_density)
