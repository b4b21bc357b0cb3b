"""Location in Student's t family, of which the Cauchy is the member with one degree of freedom."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from procsim.kernels.elementary import polynomial
from procsim.kernels.stream import Stream
from procsim.models.base import Local
from procsim.models.location import Location

_SHORT = 1 / 8  # a step, over √df·scale, for which the series below is right to rounding
_ATANH = [1 / (2 * k + 1) for k in range(7)]


@dataclass(frozen=True)
class StudentT(Location):
    """The density is a power of the spread df·scale² + (x − θ)²."""

    steps_are_short: bool = False

    @property
    def df(self) -> float:
        return self.shapes[0] if self.shapes else 1.0

    def score(self, x: Array, theta: Array) -> Array:
        return (self.df + 1) * (x - theta) / self._spread(x - theta)

    def log_ratio(self, x: Array, theta: Array, step: Array) -> Array:
        z, d = x - theta[0], step[0]
        before, after, fall = self._spread(z), self._spread(z - d), d * (2 * z - d)
        if self.steps_are_short:
            # log(a/b) = 2·atanh((a − b)/(a + b)), whose series is far quicker than a log.
            r = fall / (before + after)
            return (self.df + 1) * r * polynomial(_ATANH, r * r)
        # Over the lesser spread, so that log1p never nears its pole.
        size = jnp.log1p(abs(fall) / jnp.minimum(before, after))
        return (self.df + 1) / 2 * jnp.copysign(size, fall)

    def ratios(self, stream: Stream, replicates: Array, local: Local, width: int) -> dict[str, Any]:
        short, long = (
            partial(Location.ratios, model, stream, replicates, local, width)
            for model in (replace(self, steps_are_short=True), self)
        )
        reach = _SHORT * self.df**0.5 * self.scale * local.rate
        return lax.cond(abs(local.h).max() < reach, short, long)

    def _spread(self, z: Array) -> Array:
        return self.df * self.scale**2 + z * z
