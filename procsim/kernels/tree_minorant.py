"""The convex minorant of the order statistics (k, x₍ₖ₎) at one place, without drawing them all.

Inside a range of ranks no observation is less than the one at its start, which bounds how far
below a line any of them can lie. A sweep skips each range that cannot beat the best point so far,
and halves the others. No chance enters the argument.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from procsim.kernels.cursor import SLOTS, SPARE, fresh_memory, search, slot_of
from procsim.kernels.minorant import lowest_chord
from procsim.kernels.rank_tree import RankTree, between


class _Sweep(NamedTuple):
    start: Array  # of a range of 2^level ranks whose ends are drawn
    level: Array
    least: Array  # height − slope·rank, up to k and after it
    winners: Array
    known: Array  # (uniform, observation) by lane and slot


def minorant_slope(tree: RankTree, k: Array, guess: Array) -> Array:
    """The slope between ranks k and k + 1.

    `guess` is two ranks whose chord has about that slope. It saves work, and does not change the
    answer.
    """
    k = jnp.clip(k, 0, tree.n - 1)
    ends = jnp.stack([jnp.minimum(guess[0], k), jnp.maximum(guess[1], k + 1)])

    def at(ranks: Array) -> Array:
        return tree.quantile(tree.uniform_at(ranks))

    def furthest_below(slope: Array, ends: Array) -> Array:
        # The sweep tries only the ranks that it draws, and it never draws rank 0.
        ranks = jnp.stack([ends, jnp.stack([k, k + 1]), ends.at[0].set(0)])
        depths = at(ranks) - slope * ranks
        winners = jnp.take_along_axis(ranks, depths.argmin(axis=0)[None], axis=0)[0]
        return _swept(tree, slope, k, depths.min(axis=0), winners)

    return lowest_chord(at, furthest_below, k, ends)


def _swept(tree: RankTree, slope: Array, k: Array, least: Array, winners: Array) -> Array:
    """The ranks that minimise height − slope·rank, up to k and after it, given the best so far."""
    lanes = jnp.arange(k.size)

    def step(sweep: _Sweep) -> _Sweep:
        start, level, least, winners, known = sweep

        def read(rank: Array, column: int) -> Array:
            return known.at[lanes * SLOTS + slot_of(rank), column].get(mode="promise_in_bounds")

        end = start + (1 << level)
        middle, last = (start + end) >> 1, jnp.minimum(end - 1, tree.n)
        bound = read(start, 1) - slope * last
        may_win = ((start < k) & (bound < least[0])) | ((k < last) & (bound < least[1]))
        halves, low, high = may_win & (start < last), read(start, 0), read(end, 0)

        def draw() -> Array:
            u = between(low, high, middle - start, *tree.uniforms(middle))
            return jnp.stack([u, tree.quantile(u)], axis=1)

        drawn = lax.cond(halves.any(), draw, lambda: jnp.stack([low, low], axis=1))
        depth = drawn[:, 1] - slope * middle
        wins = halves & jnp.stack([middle <= k, (k < middle) & (middle <= last)]) & (depth < least)
        moves = ~halves & (start < tree.n)
        return _Sweep(
            jnp.where(moves, end, start),
            jnp.where(moves, slot_of(end), level - halves),
            jnp.where(wins, depth, least),
            jnp.where(wins, middle, winners),
            known.at[lanes * SLOTS + jnp.where(halves, level - 1, SPARE)].set(
                drawn, unique_indices=True, mode="promise_in_bounds"
            ),
        )

    known = fresh_memory(tree, cursors=1)
    start = _Sweep(0 * k, 0 * k + tree.height, least, winners, known)
    return search(tree, lambda sweep: sweep.start < tree.n, step, start).winners
