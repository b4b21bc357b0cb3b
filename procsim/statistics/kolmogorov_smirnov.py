"""Supremum statistics: D⁺ = max(i/n − uᵢ), D⁻ = max(uᵢ − (i − 1)/n), their larger and their sum."""

import jax.numpy as jnp
from jax import Array

from procsim import laws
from procsim.kernels.terms import MAX, Term
from procsim.statistics.base import StreamedStatistic

_FARTHEST = Term(MAX, lambda point: jnp.abs(point.gap))
_FARTHEST_LEFT = Term(MAX, lambda point: -point.gap)
_FARTHEST_RIGHT = Term(MAX, lambda point: point.gap)


def _distance(n: Array, farthest: Array) -> Array:
    # A gap is measured to the middle of the ECDF's jump, half a step from either end.
    return (farthest + 0.5) / jnp.sqrt(n)


ks = StreamedStatistic(
    name="ks",
    symbol="√n·D",
    title="Kolmogorov-Smirnov",
    terms=(_FARTHEST,),
    finish=_distance,
    limit=laws.kolmogorov,
    unscaled="D",
)
ks_plus = StreamedStatistic(
    name="ks_plus",
    symbol="√n·D⁺",
    title="Smirnov, ECDF above the null",
    terms=(_FARTHEST_LEFT,),
    finish=_distance,
    limit=laws.smirnov,
    unscaled="D⁺",
)
ks_minus = StreamedStatistic(
    name="ks_minus",
    symbol="√n·D⁻",
    title="Smirnov, ECDF below the null",
    terms=(_FARTHEST_RIGHT,),
    finish=_distance,
    limit=laws.smirnov,
    unscaled="D⁻",
)
kuiper = StreamedStatistic(
    name="kuiper",
    symbol="√n·V",
    title="Kuiper",
    terms=(_FARTHEST_LEFT, _FARTHEST_RIGHT),
    finish=lambda n, left, right: _distance(n, left + right + 0.5),
    limit=laws.kuiper,
    unscaled="V",
)
