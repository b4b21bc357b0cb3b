"""Float64 variates in pairs, since one Philox call holds the bits of two."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from procsim.kernels.stream import Stream, box_muller

# Positions that ordered uniforms leave free. A gamma variate takes up to 64.
_UNIFORM, _EXPONENTIAL, _NORMAL, _GAMMA, _SECOND_GAMMA = 2**10 + 64 * np.arange(5, dtype=np.uint32)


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
        uniforms = lax.optimization_barrier(self._uniforms(_NORMAL))
        return _paired(*box_muller(uniforms[..., 0], uniforms[..., 1]))

    def gammas(self, shape: Array) -> Array:
        """Of any shape from 1 up."""
        positions = np.array([_GAMMA, _SECOND_GAMMA])
        replicates, index = (jnp.expand_dims(x, -1) for x in (self.replicates, self.index))
        return self.stream.gamma(shape, replicates, positions, index)

    def _uniforms(self, position: np.uint32) -> Array:
        return _paired(*self.stream.uniforms(self.replicates, position, self.index))


def _paired(first: Array, second: Array) -> Array:
    # With `stack`, XLA's CPU code would run Philox once for each of the two.
    return jnp.where(jnp.arange(2) == 0, first[..., None], second[..., None])
