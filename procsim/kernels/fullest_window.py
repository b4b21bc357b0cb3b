"""The window of a given length that holds the most observations, found without drawing them all.

Two cursors i ≤ j sweep the ranks, with j − i at least the best so far. Each knows only a dyadic
range around its rank, whose ends bound x₍ᵢ₎ from above and x₍ⱼ₎ from below. If even these bounds
are too far apart, no rank up to the end of i's range starts a window as full as the best, and the
sweep jumps past them all. Otherwise the looser range is halved. No chance enters the argument.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.cursor import SLOTS, SPARE, fresh_memory, search, slot_of
from procsim.kernels.rank_tree import RankTree, between, bit_length
from procsim.kernels.route import Route, current_device, route_for


class _Sweep(NamedTuple):
    i: Array
    j: Array
    i_level: Array  # i − 1 lies in a range of 2^level ranks whose ends are drawn
    j_level: Array
    best: Array  # the largest j − i − span of a window, plus its lot in a tie, which is under ½
    winner: Array  # that window's i
    known: Array  # (uniform, observation) by lane, cursor and slot


def fullest_window(tree: RankTree, length: Array | float, guess: Array) -> tuple[Array, Array]:
    """The least and greatest observation of the fullest window, drawn uniformly from any ties.

    `guess` is the start of a good window. It saves work, and does not change the answer.
    """
    lanes = jnp.arange(tree.replicates.size)
    below, up_to = tree.count_up_to(guess + length * jnp.arange(2)[:, None])
    span = jnp.maximum(up_to - below - 2, 0)  # one short, in case rounding decided an edge

    def place(cursor: Array | int, slot: Array) -> Array:
        return (2 * lanes + cursor) * SLOTS + slot

    def step(sweep: _Sweep) -> _Sweep:
        i, j, i_level, j_level, best, winner, known = sweep

        def read(cursor: Array | int, rank: Array, column: int) -> Array:
            return known.at[place(cursor, slot_of(rank)), column].get(mode="promise_in_bounds")

        i_end, j_start = _floor(i - 1, i_level) + (1 << i_level), _floor(j, j_level)
        is_live, is_exact = j <= tree.n, (i_end == i) & (j_start == j)
        may_fit = read(1, j_start, 1) - read(0, i_end, 1) <= length
        jumps, fits = is_live & ~may_fit, is_live & may_fit & is_exact
        halves = is_live & may_fit & ~is_exact

        on_j = j - j_start > i_end - i
        level = jnp.where(on_j, j_level, i_level)
        start, half = _floor(jnp.where(on_j, j, i - 1), level), (1 << level) >> 1
        low, high = read(on_j, start, 0), read(on_j, start + 2 * half, 0)

        def draw() -> tuple[Array, Array]:
            lot, angle = tree.uniforms(jnp.where(is_exact, -i, start + half))
            u = between(low, high, half, lot, angle)
            return lot, jnp.stack([u, tree.quantile(u)], axis=1)

        lot, middle = lax.cond(may_fit.any(), draw, lambda: (low, jnp.stack([low, low], axis=1)))
        known = known.at[place(on_j, jnp.where(halves, level - 1, SPARE))].set(
            middle, unique_indices=True, mode="promise_in_bounds"
        )

        score = jnp.where(fits, j - i - span + lot / 2, -1)
        next_i = jnp.where(jumps, i_end + 1, i)
        next_j = jnp.maximum(j + fits, next_i + span + best.astype(np.int64))
        return _Sweep(
            next_i,
            next_j,
            _moved(i - 1, next_i - 1, i_level - (halves & ~on_j)),
            _moved(j, next_j, j_level - (halves & on_j)),
            jnp.maximum(best, score),
            jnp.where(score > best, i, winner),
            known,
        )

    ones = jnp.ones_like(lanes)
    known = fresh_memory(tree, cursors=2)
    level = ones * tree.height
    start = _Sweep(ones, 1 + span, level, level, jnp.zeros(lanes.size), ones, known)
    end = search(tree, lambda sweep: sweep.j <= tree.n, step, start)
    ranks = end.winner + (span + end.best.astype(np.int64)) * jnp.arange(2)[:, None]
    first, last = tree.quantile(tree.uniform_at(ranks))
    return first, last


def effort(n: int, noise: float, curvature: float, share: float) -> dict[str, int]:
    """`lanes` and `work` for the engine, from a guess at the steps of a sweep.

    Near its peak the share of points in a window is about `share` + noise·W(θ)/√n − curvature·θ².
    """
    rivals = n if curvature <= 0 else min(n, (noise**4 * n / curvature) ** (2 / 3))
    steps = 25 * rivals / min(rivals + 1, n * share + 1) ** 0.5 + 100
    # A tile waits for its slowest replicate, and a CPU is quickest with one replicate to a tile.
    is_cpu = route_for(current_device()) is Route.CPU
    return {"lanes": 2**11 if is_cpu else 8, "work": int(100 * steps)}


def _floor(rank: Array, level: Array) -> Array:
    return rank >> level << level


def _moved(rank: Array, to: Array, level: Array) -> Array:
    """The level of the narrowest known range around a cursor that has moved up."""
    return jnp.maximum(level, bit_length(rank ^ to) - 1)
