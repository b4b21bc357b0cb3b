"""BJ = n·max K(Fₙ(t), t): the largest divergence, at either end of a jump of the ECDF."""

import jax.numpy as jnp

from procsim.kernels.terms import MAX, Term
from procsim.statistics.base import StreamedStatistic
from procsim.statistics.divergence import divergence

_LARGEST = Term(MAX, lambda point: jnp.maximum(divergence(point, 0.5), divergence(point, -0.5)))

berk_jones = StreamedStatistic(
    name="berk_jones",
    symbol="BJ",
    title="Berk-Jones",
    terms=(_LARGEST,),
    finish=lambda n, largest: largest,
    no_limit="it grows like log log n, and its centred limit is far off at any practical n",
)
