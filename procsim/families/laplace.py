"""The Laplace family, with density exp(−|x|)/2."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    u = variates.uniforms()
    return jnp.copysign(jnp.log(2 * jnp.minimum(u, 1 - u)), u - 0.5)


laplace = Family("laplace", stats.laplace, _draw)
