"""The power transform that makes a generalised Pareto law exponential, and a GEV law Gumbel."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim.kernels.elementary import polynomial

EDGE = 0.99  # a climb that takes the shape this near to ±1 has found no maximum short of it

_NEAR_ZERO = 0.01  # within it series keep the derivatives in c from cancelling
_LOG1P = [(-1) ** k / (k + 1) for k in range(9)]
_EXPM1 = [1 / math.factorial(k + 1) for k in range(8)]


def straighten(z: Array, c: Array) -> Array:
    """log(1 + cz)/c, which is z at c = 0, and infinite past the end of the support."""
    is_small = abs(c * z) < _NEAR_ZERO
    direct = jnp.log1p(jnp.maximum(c * z, -1)) / jnp.where(is_small, 1, c)
    y = jnp.where(is_small, z * polynomial(_LOG1P, c * z), direct)
    return jnp.where(abs(z) == np.inf, z, y)


def bend(y: Array, c: Array) -> Array:
    """The inverse of `straighten`."""
    is_small = abs(c * y) < _NEAR_ZERO
    direct = jnp.expm1(c * y) / jnp.where(is_small, 1, c)
    return jnp.where(is_small, y * polynomial(_EXPM1, c * y), direct)
