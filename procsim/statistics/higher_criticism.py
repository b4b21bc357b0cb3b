"""HC = max √n·(i/n − uᵢ)/√(uᵢ(1 − uᵢ)), over all i. Its variance is infinite."""

import jax.numpy as jnp
from jax import Array, lax

from procsim.kernels.terms import MAX, Point, Term
from procsim.statistics.base import LogPoint, StreamedStatistic


def _standardised(point: Point) -> Array:
    half = point.gap.dtype.type(0.5)
    # At the top point i − n·u is `above` itself, which may be far smaller than the gap's rounding.
    excess = jnp.where(point.rank_from_top == half, point.above, half - point.gap)
    return excess * lax.rsqrt(point.below * point.above)


def _from_logs(point: LogPoint) -> Array:
    inner = (0.5 - point.gap) / point.n * jnp.exp(-(point.log_cdf + point.log_sf) / 2)
    return jnp.where(point.rank_from_top < 1, jnp.exp((point.log_sf - point.log_cdf) / 2), inner)


higher_criticism = StreamedStatistic(
    name="higher_criticism",
    symbol="HC",
    title="Higher criticism",
    terms=(Term(MAX, _standardised),),
    finish=lambda n, largest: largest * jnp.sqrt(n),
    no_limit="it grows like √(2 log log n), and its centred limit is far off at any practical n",
    in_logs=((Term(MAX, _from_logs),), lambda n, largest: largest * jnp.sqrt(n)),
)
