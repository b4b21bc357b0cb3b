"""Location in Student's t family, of which the Cauchy is the member with one degree of freedom."""

from dataclasses import dataclass

import jax.numpy as jnp
from jax import Array

from procsim.models.location import Location


@dataclass(frozen=True)
class StudentT(Location):
    @property
    def df(self) -> float:
        return self.shapes[0] if self.shapes else 1.0

    def score(self, x: Array, theta: Array) -> Array:
        return (self.df + 1) * (x - theta) / self._spread(x - theta)

    def log_ratio(self, x: Array, theta: Array, step: Array) -> Array:
        z = x - theta[0]
        # The greater spread over the lesser, so that log1p never nears its pole.
        gain = step[0] * (2 * z - step[0])
        nearer = jnp.minimum(abs(z), abs(z - step[0]))
        return (self.df + 1) / 2 * jnp.copysign(jnp.log1p(abs(gain) / self._spread(nearer)), gain)

    def _spread(self, z: Array) -> Array:
        return self.df * self.scale**2 + z * z
