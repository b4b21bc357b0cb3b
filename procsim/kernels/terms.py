"""What a statistic sees of a sample, and how its running totals combine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array


class Point(NamedTuple):
    """The i-th smallest of n uniforms, u, in units of 1/n.

    Each field is accurate on its own, so never derive one from the others: at n = 10⁹ float32 could
    not tell n·u from i. A field that no statistic reads is never computed.
    """

    gap: Array  # n·u − (i − ½)
    below: Array  # n·u
    above: Array  # n·(1 − u)
    rank: Array  # i − ½
    rank_from_top: Array  # n − (i − ½)


class Reduction(NamedTuple):
    identity: float
    pair: Callable[[Array, Array], Array]
    along: Callable[..., Array]


SUM = Reduction(0.0, jnp.add, jnp.sum)
MAX = Reduction(-jnp.inf, jnp.maximum, jnp.max)


@dataclass(frozen=True)
class Term:
    """A function of one point, summed or maximised over the sample."""

    reduction: Reduction
    of: Callable[[Any], Array]

    def where(self, counts: Array, point: Point) -> Array:
        """The term, or no contribution in lanes where the point does not count."""
        value = self.of(point)
        return jnp.where(counts, value, value.dtype.type(self.reduction.identity))
