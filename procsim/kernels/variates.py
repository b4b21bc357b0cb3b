"""Float64 variates in pairs, since one Philox call holds the bits of two."""

import math
from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from procsim.kernels.elementary import polynomial
from procsim.kernels.stream import Stream

# Positions that ordered uniforms leave free. A gamma variate takes up to 64.
_UNIFORM, _EXPONENTIAL, _NORMAL, _GAMMA, _SECOND_GAMMA = 2**10 + 64 * np.arange(5, dtype=np.uint32)
_SINE = [(-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(11)]


@dataclass(frozen=True)
class Variates:
    """Pair number `index`, under 2³², of each replicate. The two broadcast against each other.

    Each method adds a last axis of length 2. Different methods are independent of each other, and
    one method called twice gives the same numbers.
    """

    stream: Stream
    replicates: Array
    index: ArrayLike

    def uniforms(self) -> Array:
        """Strictly inside (0, 1), with 52 bits."""
        return self._uniforms(_UNIFORM)

    def exponentials(self) -> Array:
        return -jnp.log(self._uniforms(_EXPONENTIAL))

    def normals(self) -> Array:
        """By Box and Muller's method, with the angle doubled from half a turn."""
        uniforms = lax.optimization_barrier(self._uniforms(_NORMAL))
        radius = jnp.sqrt(-2 * jnp.log(uniforms[..., 0]))
        cosine, sine = half_turn(uniforms[..., 1])
        return _paired(radius * (cosine - sine) * (cosine + sine), radius * 2 * cosine * sine)

    def gammas(self, shape: Array) -> Array:
        """Of any shape from 1 up."""
        positions = np.array([_GAMMA, _SECOND_GAMMA])
        replicates, index = (jnp.expand_dims(x, -1) for x in (self.replicates, self.index))
        return self.stream.gamma(shape, replicates, positions, index)

    def _uniforms(self, position: np.uint32) -> Array:
        return _paired(*self.stream.uniforms(self.replicates, position, self.index))


def half_turn(u: Array) -> tuple[Array, Array]:
    """The cosine and sine of π(u − ½) for u in [0, 1], each with full relative accuracy."""
    cosine, sine = (x * polynomial(_SINE, x * x) for x in (jnp.minimum(u, 1 - u), u - 0.5))
    return cosine, sine


def _paired(first: Array, second: Array) -> Array:
    # With `stack`, XLA's CPU code would run Philox once for each of the two.
    return jnp.where(jnp.arange(2) == 0, first[..., None], second[..., None])
