"""The largest change of n·(Fₙ(t) − t) within a window of width δ, in linear time.

Cut [0, 1] into blocks of width δ, and slide the window along. Two points within δ share a block or
lie in neighbouring ones, so it is enough to keep the extremes of the newest block so far, and to
compare each point with them as it leaves the window.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_STRETCH = 256  # points of one sample that leave the window in the same lane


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


class _Window(NamedTuple):
    left: Array  # the rank of the next point to leave
    right: Array  # the rank of the next point to enter
    leaving: Array  # where those two stand
    entering: Array
    newest: _Levels
    largest: Array


def stretches(n: int) -> int:
    """The lanes that one sample fills."""
    return -(-(n + 1) // _STRETCH)


def oscillation(sample: Array, delta: Array) -> Array:
    """For ordered uniforms with a column for each replicate."""
    (n, replicates), width = sample.shape, stretches(len(sample))
    length = -(-(n + 1) // width)
    # Rank 0 stands at 0 and rank n + 1 at 1. The padding after them never enters a window.
    ends = jnp.zeros((1, replicates)), jnp.ones((1, replicates))
    padding = jnp.full((width * length - n, replicates), 3.0)
    u = jnp.concatenate([ends[0], sample, ends[1], padding])

    def at(rank: Array) -> Array:
        index = rank * replicates + jnp.arange(replicates, dtype=np.int32)
        return u.ravel().at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)

    def levels(rank: Array, u: Array) -> _Levels:
        after_jump, before_jump = jnp.minimum(rank, n), jnp.maximum(rank - 1, 0)
        return _Levels(jnp.floor(u / delta), after_jump - n * u, before_jump - n * u)

    def slide(window: _Window) -> _Window:
        left, right, leaving, entering, newest, largest = window
        active, grows = left < stops, entering <= leaving + delta
        leaver = levels(left, leaving)
        across = jnp.maximum(leaver.high - newest.low, newest.high - leaver.low)
        # A full window runs on past its last point, while the process falls.
        fall = n * jnp.minimum(delta, 1 - leaving) - (right - 1 - left)
        on_leaving = jnp.where(active & ~grows, jnp.maximum(across, fall), 0)
        grown = newest.then(levels(right, entering))
        newest = jax.tree.map(lambda new, old: jnp.where(grows, new, old), grown, newest)
        largest = jnp.maximum(largest, jnp.maximum(on_leaving, newest.high - newest.low))
        left, right = left + (active & ~grows), right + grows
        return _Window(left, right, at(left), at(right), newest, largest)

    def is_unfinished(window: _Window) -> Array:
        # A lane fills its last window too, in which a block may end that the next lane skips.
        return jnp.any((window.left < stops) | (window.entering <= window.leaving + delta))

    # A lane's window starts with the whole stretches that it covers, whose extremes are known.
    ranks = jnp.arange(width * length, dtype=np.int32).reshape(width, length, 1)
    points = u[: width * length].reshape(width, length, replicates)
    search = jax.vmap(partial(jnp.searchsorted, side="right"), in_axes=1, out_axes=1)
    covered = search(points[:, 0], points[:, 0] + delta).astype(np.int32) - 1
    before = _before_each_stretch(levels(ranks, points))
    newest = jax.tree.map(lambda x: jnp.take_along_axis(x, covered, axis=0), before)
    left, right = jnp.broadcast_to(ranks[:, 0], covered.shape), covered * length
    stops = jnp.minimum(left + length, n + 1)
    window = _Window(left, right, at(left), at(right), newest, jnp.zeros(left.shape))
    window = lax.while_loop(is_unfinished, slide, window)
    return window.largest.max(axis=0)


def _before_each_stretch(points: _Levels) -> _Levels:
    """The newest block's extremes, from levels with shape (stretches, length, replicates)."""
    newest = points.block == points.block[:, -1:]
    high = jnp.where(newest, points.high, -jnp.inf).max(axis=1)
    low = jnp.where(newest, points.low, jnp.inf).min(axis=1)
    origin = jax.tree.map(lambda x: x[0, 0], points)
    own = _Levels(points.block[:, -1], high, low)
    return lax.scan(lambda so_far, new: (so_far.then(new), so_far), origin, own)[1]
