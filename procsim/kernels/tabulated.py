"""A quantile function as a table of polynomials: built from SciPy's, and read on the device.

The polynomials are in s = log(u/(1 − u)), in which every tail is a power or an exponential.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev, polynomial
from scipy.special import expit

_REACH = 64  # of |s|: further than any of 10¹² ordered uniforms goes but once in 10¹⁵ samples
_CELLS_PER_UNIT = 32
_DEGREE = 5


def tabulate(dist: Any) -> np.ndarray:
    """The coefficients, lowest first, with a column for each cell of s."""
    nodes = (chebyshev.chebpts1(_DEGREE + 1) + 1) / 2
    s = np.arange(-_REACH, _REACH, 1 / _CELLS_PER_UNIT) + nodes[:, None] / _CELLS_PER_UNIT
    tail = expit(-abs(s))
    values = np.where(s < 0, dist.ppf(tail), dist.isf(tail))
    return np.linalg.solve(polynomial.polyvander(nodes, _DEGREE), values)


def quantile(table: Array, u: Array) -> Array:
    cells = table.shape[1]
    place = jnp.clip(jnp.log(u / jnp.maximum(1 - u, 0)) * _CELLS_PER_UNIT + cells // 2, 0, cells)
    cell = jnp.minimum(place.astype(np.int32), cells - 1)
    value, *lower = (row.at[cell].get(mode="promise_in_bounds") for row in table[::-1])
    for coefficient in lower:
        value = value * (place - cell) + coefficient
    return value
