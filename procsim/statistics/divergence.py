"""The divergence K(p, u) = p·log(p/u) + (1 − p)·log((1 − p)/(1 − u)), without cancelling."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim.kernels.elementary import polynomial
from procsim.kernels.terms import Point


def divergence(point: Point, shift: float = 0.0) -> Array:
    """n·K(p, u) at p = (i − ½ + shift)/n."""
    if shift:
        step = point.gap.dtype.type(shift)
        gap, rank, from_top = point.gap - step, point.rank + step, point.rank_from_top - step
        point = point._replace(gap=gap, rank=rank, rank_from_top=from_top)
    lower = _deviance(point.rank, point.below, -point.gap)
    return lower + _deviance(point.rank_from_top, point.above, point.gap)


def _deviance(count: Array, mean: Array, excess: Array) -> Array:
    """count·log(count/mean) − excess, where excess = count − mean is known to more digits."""
    dtype = excess.dtype.type
    s = excess / (count + mean)  # log(count/mean) = 2·atanh s
    # For |s| < ¼ each term of the series gains four bits.
    powers = range(3, np.finfo(dtype).nmant // 2 + 2, 2)
    near = s * (excess + count * s * s * polynomial([2 / power for power in powers], s * s))
    ratio = jnp.where(count > dtype(0), count / mean, dtype(1))  # 0·log 0 = 0
    far = count * jnp.log(ratio) + (mean - count)
    return jnp.where(jnp.abs(s) < dtype(0.25), near, far)
