"""BJ = n·max K(Fₙ(t), t): the largest divergence, at either end of a jump of the ECDF."""

import jax.numpy as jnp
from jax import Array

from procsim.kernels.terms import MAX, Term
from procsim.statistics.base import LogPoint, StreamedStatistic
from procsim.statistics.divergence import divergence

_LARGEST = Term(MAX, lambda point: jnp.maximum(divergence(point, 0.5), divergence(point, -0.5)))


def _from_logs(point: LogPoint) -> Array:
    def side(count: Array, log_tail: Array) -> Array:
        return jnp.where(count > 0, count * (jnp.log(count / point.n) - log_tail), 0)

    before, after = (
        side(point.rank + step, point.log_cdf) + side(point.rank_from_top - step, point.log_sf)
        for step in (-0.5, 0.5)
    )
    return jnp.maximum(before, after)


berk_jones = StreamedStatistic(
    name="berk_jones",
    symbol="BJ",
    title="Berk-Jones",
    terms=(_LARGEST,),
    finish=lambda n, largest: largest,
    no_limit="it grows like log log n, and its centred limit is far off at any practical n",
    in_logs=((Term(MAX, _from_logs),), lambda n, largest: largest),
)
