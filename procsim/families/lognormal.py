"""The lognormal family: log X is normal with standard deviation s."""

import math

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates, s: Array) -> Array:
    return jnp.exp(s * variates.normals())


def _log_density(x: Array, s: Array) -> Array:
    return -((jnp.log(x) / s) ** 2 + math.log(2 * math.pi)) / 2 - jnp.log(s * x)


lognormal = Family("lognormal", stats.lognorm, _draw, _log_density)
