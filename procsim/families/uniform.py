"""The uniform family, on [loc, loc + scale]."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.uniforms()


def _log_density(x: Array) -> Array:
    return jnp.zeros_like(x)


uniform = Family("uniform", stats.uniform, _draw, _log_density)
