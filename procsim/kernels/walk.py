"""Walk down a segment's ordered uniforms, a few registers a lane, with no sort and no array.

If w is the (k + 1)-th smallest of some uniforms, the k-th is w·V^(1/k) for a fresh uniform V.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.elementary import exp2, log2_uniform, one_minus_exp2
from procsim.kernels.philox import side_by_side
from procsim.kernels.route import Route
from procsim.kernels.segments import Segments
from procsim.kernels.stream import Stream
from procsim.kernels.terms import Point, Term

WORDS = 4  # steps that one Philox call feeds


class State(NamedTuple):
    log2_place: Array  # of the last point, as a fraction of its segment
    totals: tuple[Array, ...]


_Carry = tuple[State, Array, Array | None]


def start(terms: Sequence[Term], full: Callable[[float], Array]) -> State:
    """The state at the upper knot. `full` fills the lanes with a value."""
    return State(full(0.0), tuple(full(term.reduction.identity) for term in terms))


def point_at(segments: Segments, k: Array, place: Array, remainder: Array) -> Point:
    """Point k of each segment, which lies `place` of the way up it and `remainder` from its top."""
    return Point(
        gap=segments.span * place + (segments.gap - k),
        below=segments.span * place + segments.below,
        above=segments.span * remainder + segments.above,
        rank=segments.rank + k,
        rank_from_top=segments.rank_from_top - k,
    )


def step(
    state: State,
    segments: Segments,
    terms: Sequence[Term],
    k: Array,
    log2_ratio: Array,
    *,
    masked: bool,
    exp2: Callable[[Array], Array] = exp2,
) -> tuple[State, Array]:
    """Move down to point k, by log₂ V^(1/k), and add it to the totals. Also gives its place.

    A masked step leaves alone the lanes that have fewer than k points.
    """
    exists = k <= segments.points
    if masked:
        log2_ratio = jnp.where(exists, log2_ratio, log2_ratio.dtype.type(0))
    log2_place = state.log2_place + log2_ratio
    place = exp2(log2_place)
    point = point_at(segments, k, place, one_minus_exp2(log2_place, place))
    totals = tuple(
        term.reduction.pair(total, term.where(exists, point) if masked else term.of(point))
        for term, total in zip(terms, state.totals, strict=True)
    )
    return State(log2_place, totals), place


def walk(
    stream: Stream, segments: Segments, terms: Sequence[Term], most_points: Array, record: int = 0
) -> tuple[tuple[Array, ...], Array]:
    """The XLA loop: each term's total over each segment's interior, in the segments' precision.

    With `record` at least `most_points`, row k of the second result is the place of point k.
    """
    dtype, lanes = segments.span.dtype.type, segments.replicate.shape
    on_cpu = stream.route is Route.CPU
    # On a GPU the state goes through device memory on every turn, so turns are long there.
    calls = 1 if on_cpu else 4
    steps = calls * WORDS
    turns = count_turns(most_points, steps)

    def words_of(stream: Stream, turn_number: Array) -> list[Array]:
        positions = (turn_number * calls + call for call in range(calls))
        return [
            w for at in positions for w in stream.words(segments.replicate, at, segments.number)
        ]

    def draw_ahead(turn_number: Array) -> Array | None:
        # XLA's CPU loops have one output each, so each of four words would run Philox anew.
        # Side by side in one array that is carried to the next turn, they run it once.
        return side_by_side(words_of(stream, turn_number)) if on_cpu else None

    def turn(done: Array, carry: _Carry) -> _Carry:
        state, places, drawn = carry
        turn_number = turns - 1 - done
        lowest = turn_number * steps + 1
        first = lowest.astype(dtype)
        reciprocals = 1 / (first + np.arange(steps, dtype=dtype))
        if drawn is None:
            # XLA launches a GPU kernel for each scalar. A zero it cannot fold makes them lanes.
            zero = 0 * state.log2_place
            first, no_bits = first + zero, zero.astype(np.uint32)
            at = jnp.uint32(turn_number) + no_bits
            wide = Stream((stream.key[0] + no_bits, stream.key[1] + no_bits), stream.route)
            logs = [log2_uniform(word, dtype) for word in words_of(wide, at)]
        else:
            logs = list(log2_uniform(drawn.ravel(), dtype).reshape(drawn.shape).T)
        rows: list[Array] = []
        for j in reversed(range(steps)):
            log2_ratio = logs[j] * reciprocals[j]
            state, place = step(state, segments, terms, first + j, log2_ratio, masked=True)
            rows.insert(0, place)
        if record:
            places = lax.dynamic_update_slice_in_dim(places, jnp.stack(rows), lowest, 0)
        return state, places, draw_ahead(turn_number - 1)

    state = start(terms, lambda value: jnp.full(lanes, value, dtype))
    places = jnp.zeros((record + steps if record else 0, *lanes), dtype)
    carry = state, places, draw_ahead(turns - 1)
    if on_cpu and segments.points.ndim == 0:
        # A whole sample may take only a few turns. Outside the loop, the last draws nothing ahead.
        state, places, _ = turn(turns - 1, lax.fori_loop(0, turns - 1, turn, carry))
    else:
        state, places, _ = lax.fori_loop(0, turns, turn, carry)
    return state.totals, places


def count_turns(most_points: Array, steps: int) -> Array:
    """Turn t takes points t·steps + 1 and up, so only the highest turn can be ragged."""
    return lax.div(most_points.astype(np.int32) + (steps - 1), np.int32(steps))
