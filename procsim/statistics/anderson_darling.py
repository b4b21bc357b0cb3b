"""A² = −n − (1/n)·Σ(2i − 1)(log uᵢ + log(1 − uₙ₊₁₋ᵢ)).

That sum is n times larger than its result. The same number is 2·ΣK((i − ½)/n, uᵢ) plus the least
value that A² can take, in which every term is small and positive.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.special import xlogy

from procsim import laws
from procsim.kernels.terms import SUM, Term
from procsim.statistics.base import StreamedStatistic
from procsim.statistics.divergence import divergence

_SUMMED = 64  # beyond this many cells the expansion is good to 1e-12
# Float64 has the digits for the plain sum.
_LOGS = Term(SUM, lambda point: point.rank * point.log_cdf + point.rank_from_top * point.log_sf)


def _least_value(n: Array) -> Array:
    """4/n times the error of the midpoint rule, on unit cells, for ∫₀ⁿ x·log x."""
    ends = np.arange(_SUMMED + 1.0)
    middles = ends[1:] - 0.5
    errors = np.cumsum(np.diff(xlogy(ends**2, ends) / 2 - ends**2 / 4) - xlogy(middles, middles))
    m = jnp.minimum(n, _SUMMED)
    euler_maclaurin = jnp.log(n / m) / 24 + 7 / 5760 * (1 / n**2 - 1 / m**2)
    return 4 / n * (jnp.asarray(errors, n.dtype)[m.astype(np.int32) - 1] + euler_maclaurin)


ad = StreamedStatistic(
    name="ad",
    symbol="A²",
    title="Anderson-Darling",
    terms=(Term(SUM, divergence),),
    finish=lambda n, total: 2 * total / n + _least_value(n),
    limit=laws.anderson_darling,
    in_logs=((_LOGS,), lambda n, total: -n - 2 * total / n),
)
