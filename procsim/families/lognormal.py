"""The lognormal family: log X is normal with standard deviation s."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates, s: Array) -> Array:
    return jnp.exp(s * variates.normals())


lognormal = Family("lognormal", stats.lognorm, _draw)
