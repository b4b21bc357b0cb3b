"""The largest change of n·(Fₙ(t) − t) within a window of width δ, in linear time.

Cut [0, 1] into blocks of width δ. Two points within δ share a block or lie in neighbouring ones, so
each point need only be compared with the running extremes of its own block, and with those at the
last point within δ of it (van Herk's, and Gil and Werman's, sliding maximum).
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_STRETCH = 256  # points of one sample that share a lane


class _Levels(NamedTuple):
    """The highest and lowest that the process stands at some points of one block."""

    block: Array
    high: Array
    low: Array

    def then(self, later: "_Levels") -> "_Levels":
        same = self.block == later.block
        high = jnp.maximum(later.high, jnp.where(same, self.high, -jnp.inf))
        low = jnp.minimum(later.low, jnp.where(same, self.low, jnp.inf))
        return _Levels(later.block, high, low)

    def furthest_from(self, other: "_Levels") -> Array:
        return jnp.maximum(self.high - other.low, other.high - self.low)


def stretches(n: int) -> int:
    """The lanes that one sample fills."""
    return -(-(n + 1) // _STRETCH)


def oscillation(sample: Array, delta: Array) -> Array:
    """For ordered uniforms with a column for each replicate."""
    (n, replicates), width = sample.shape, stretches(len(sample))
    length = -(-(n + 1) // width)
    # Rank 0 stands at 0, and the ranks after n stand at 1.
    u = jnp.pad(sample, ((1, width * length - n), (0, 0)), constant_values=((0, 1), (0, 0)))
    column = jnp.arange(replicates, dtype=np.int32)
    starts = jnp.arange(width, dtype=np.int32)[:, None] * length + 0 * column

    def read(array: Array, rank: Array) -> Array:
        return array.ravel().at[rank * replicates + column].get(mode="promise_in_bounds")

    def levels(rank: Array, u: Array) -> _Levels:
        """Just after and just before the jump."""
        after, before = jnp.clip(rank, 0, n), jnp.clip(rank - 1, 0, n)
        return _Levels(jnp.floor(u / delta), after - n * u, before - n * u)

    points = levels(jnp.arange(len(u) - 1)[:, None], u[:-1])
    running = _running(points, width)
    last = levels(n + 1, u[-1])
    to_end = jnp.where(1 - u[:-1] <= delta, points.furthest_from(last), 0)
    within_blocks = jnp.maximum(points.furthest_from(running), to_end).max(axis=0)

    def is_near(left: Array, right: Array) -> Array:
        return (right <= n) & (read(u, jnp.minimum(right, n)) <= read(u, left) + delta)

    def halve(turn: Array, right: Array) -> Array:
        further = right + (1 << (n.bit_length() - 1) >> turn).astype(np.int32)
        return jnp.where(is_near(starts, further), further, right)

    def slide(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        left, right, best = state
        grows, start = is_near(left, right + 1), read(u, left)
        extremes = _Levels(*(read(x, right) for x in running))
        # A full window can also run on past its last point, while the process falls.
        fall = jnp.where(grows, 0, n * jnp.minimum(delta, 1 - start) - (right - left))
        change = jnp.maximum(levels(left, start).furthest_from(extremes), fall)
        active = left < stops
        best = jnp.maximum(best, jnp.where(active & ~grows, change, 0))
        return left + (active & ~grows), right + (active & grows), best

    stops = jnp.minimum(starts + length, n + 1)
    right = lax.fori_loop(0, n.bit_length(), halve, jnp.minimum(starts, n))
    state = starts, right, jnp.zeros(starts.shape)
    across_blocks = lax.while_loop(lambda state: jnp.any(state[0] < stops), slide, state)[2]
    return jnp.maximum(within_blocks, across_blocks.max(axis=0))


def _running(points: _Levels, width: int) -> _Levels:
    """The extremes from the start of each point's block up to it: in stretches, then across them."""

    def accumulate(levels: _Levels) -> _Levels:
        first = jax.tree.map(lambda x: x[0], levels)
        return lax.scan(lambda so_far, new: (so_far.then(new),) * 2, first, levels)[1]

    shape = points.high.shape
    local = accumulate(
        jax.tree.map(lambda x: x.reshape(width, -1, shape[1]).swapaxes(0, 1), points)
    )
    before = jax.tree.map(lambda x: jnp.concatenate([x[0, :1], x[-1, :-1]]), local)
    joined = accumulate(before).then(local)
    return jax.tree.map(lambda x: x.swapaxes(0, 1).reshape(shape), joined)
