"""Laplace location. Its log density has a kink, so the remainder has order n^(−1/4)."""

from dataclasses import dataclass

import jax.numpy as jnp
from jax import Array

from procsim.models.location import Location


@dataclass(frozen=True)
class Laplace(Location):
    def score(self, x: Array, theta: Array) -> Array:
        return jnp.sign(x - theta) / self.scale

    def log_ratio(self, x: Array, theta: Array, step: Array) -> Array:
        # |z| − |z − d| is ±d, apart from the z between 0 and d.
        ahead, length = jnp.sign(step[0]) * (x - theta[0]), abs(step[0])
        return (2 * jnp.clip(ahead, 0, length) - length) / self.scale
