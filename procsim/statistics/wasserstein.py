"""W₁ = ∫|Fₙ(t) − t| dt = Σ∫|t − uᵢ| dt, each integral over ((i − 1)/n, i/n)."""

import jax.numpy as jnp
from jax import Array

from procsim import laws
from procsim.kernels.terms import SUM, Point, Term
from procsim.statistics.base import StreamedStatistic


def _area(point: Point) -> Array:
    distance, dtype = jnp.abs(point.gap), point.gap.dtype.type
    # A point inside its own cell leaves two triangles; one outside, a trapezium.
    return jnp.where(distance < dtype(0.5), distance * distance + dtype(0.25), distance)


wasserstein = StreamedStatistic(
    name="wasserstein",
    symbol="√n·W₁",
    title="Wasserstein",
    terms=(Term(SUM, _area),),
    finish=lambda n, area: area / n**1.5,
    limit=laws.bridge_l1,
    unscaled="W₁",
)
