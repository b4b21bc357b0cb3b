"""A quantile function as a table of polynomials: built from SciPy's, and read on the device.

The polynomials are in s = log(u/(1 − u)), in which every tail is a power or an exponential.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev, polynomial
from scipy.special import expit

from procsim.checks import InputError

_REACH = 64  # of |s|: further than any of 10¹² ordered uniforms goes but once in 10¹⁵ samples
_CELLS_PER_UNIT = 32
_DEGREE = 7


def tabulate(dist: Any, times: np.ndarray) -> np.ndarray:
    """Coefficients, lowest first, with a column for each cell of s. It must reach `times`."""
    if times.min() < expit(-_REACH):
        raise InputError(f"grid times must be at least {expit(-_REACH):.2g}, not {times.min():g}")
    nodes = (chebyshev.chebpts1(_DEGREE + 1) + 1) / 2
    s = np.arange(-_REACH, _REACH, 1 / _CELLS_PER_UNIT) + nodes[:, None] / _CELLS_PER_UNIT
    tail = expit(-abs(s))
    with np.errstate(all="ignore"):
        values = np.where(s < 0, dist.ppf(tail), dist.isf(tail))
        rises = np.log2(values[-1] - values[0] + 1e-13 * abs(values[0]) + 1e-280)
    # While the slope changes less than twofold in a cell, the error is under 1e-10 of the value.
    if not (np.isfinite(rises).all() and (abs(np.diff(rises)) < 1).all()):
        raise InputError(
            f"the shape {dist.args[0]:g} makes this dist's quantiles too steep to compute exactly"
        )
    return np.linalg.solve(polynomial.polyvander(nodes, _DEGREE), values)


def quantile(table: Array, u: Array) -> Array:
    cells = table.shape[1]
    place = jnp.clip(jnp.log(u / jnp.maximum(1 - u, 0)) * _CELLS_PER_UNIT + cells // 2, 0, cells)
    cell = jnp.minimum(place.astype(np.int32), cells - 1)
    value, *lower = (row.at[cell].get(mode="promise_in_bounds") for row in table[::-1])
    for coefficient in lower:
        value = value * (place - cell) + coefficient
    return value
