"""A sample of any size whose order statistics are drawn on demand, by halving ranges of ranks.

With Sₖ the sum of k exponentials, the k-th of n ordered uniforms is Sₖ/Sₙ₊₁. Given S at the ends
of a range of 2a ranks, it lies a Beta(a, a) share of the way up at the middle. Each rank is the
middle of one dyadic range and has an address of its own, so every reading sees the same sample.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.elementary import half_turn
from procsim.kernels.philox import split
from procsim.kernels.stream import Stream


@dataclass(frozen=True)
class RankTree:
    """Ranks run from 0 to 2^height, where the uniforms are 0 and `top`. Those past n are unused.

    Arguments have the replicates on their last axis.
    """

    stream: Stream
    replicates: Array
    n: Array
    quantile: Callable[[Array], Array]  # rising, and finite for every u from 0 up
    top: Array

    @classmethod
    def draw(
        cls, stream: Stream, replicates: Array, n: Array, quantile: Callable[[Array], Array]
    ) -> "RankTree":
        unscaled = cls(stream, replicates, n, quantile, jnp.ones(replicates.shape))
        return replace(unscaled, top=1 / unscaled.uniform_at(n + 1))

    @property
    def height(self) -> Array:
        return bit_length(self.n + 1)

    def uniforms(self, address: Array) -> tuple[Array, Array]:
        """The two of a rank. Negative addresses are free for other uses."""
        return self.stream.uniforms(self.replicates, *split(address.astype(np.uint64)))

    def uniform_at(self, rank: Array) -> Array:
        return self._descend(lambda middle, u: middle <= rank, rank.shape)[1]

    def count_up_to(self, x: Array) -> Array:
        """How many observations are at most x."""
        return self._descend(lambda k, u: (k <= self.n) & (self.quantile(u) <= x), x.shape)[0]

    def _descend(
        self, goes_up: Callable[[Array, Array], Array], shape: tuple[int, ...]
    ) -> tuple[Array, Array]:
        def halve(depth: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            rank, low, high = state
            half = 1 << (self.height - depth - 1)
            u = between(low, high, half, *self.uniforms(rank + half))
            up = goes_up(rank + half, u)
            return rank + up * half, jnp.where(up, u, low), jnp.where(up, high, u)

        zeros = jnp.zeros(jnp.broadcast_shapes(shape, self.top.shape))
        start = zeros.astype(np.int64), zeros, zeros + self.top
        return lax.fori_loop(0, self.height, halve, start)[:2]


def between(low: Array, high: Array, half: Array, radial: Array, angular: Array) -> Array:
    """The middle of a range of 2·half ranks, by Ulrich's polar formula for a symmetric beta."""
    radius = jnp.sqrt(-jnp.expm1(jnp.log(radial) / (half - 0.5)))
    return low + (high - low) * (1 + radius * half_turn(angular)[1]) / 2


def bit_length(k: Array) -> Array:
    return 64 - lax.clz(k)
