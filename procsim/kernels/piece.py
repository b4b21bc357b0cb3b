"""One batch of a sample's segments, kept in memory so that its points can be looked up."""

from collections.abc import Callable
from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.segments import Ranks, Segments


@dataclass(frozen=True)
class Piece:
    """The order statistics of ranks `first` to `stop − 1` of each replicate. Rank 0 stands at 0."""

    _ranks: Ranks
    _batch: Array
    _segments: Segments
    _places: Array

    @property
    def first(self) -> Array:
        return self._ranks.of_knot(self._batch * self._ranks.cut.width)

    @property
    def stop(self) -> Array:
        return self._ranks.of_knot((self._batch + 1) * self._ranks.cut.width)

    def at(self, ranks: Array) -> Array:
        """The float64 uniforms at ranks that broadcast against (m, replicates), in that shape.

        A rank outside the piece reads as the nearest one inside.
        """
        ranks = jnp.clip(ranks, self.first, self.stop - 1)
        if not self._ranks.cut.has_knots:
            return self._place(ranks, self._lane(0)).astype(np.float64)
        segment = self._ranks.segment_of(ranks)
        lane = self._lane(segment - self._batch * self._ranks.cut.width)
        place = self._place(ranks - self._ranks.of_knot(segment), lane)
        below, span = _take(self._segments.below, lane), _take(self._segments.span, lane)
        return (below + span * place) / self._ranks.n

    def count_up_to(self, times: Array) -> Array:
        """How many of the piece's ranks stand at or below each time, as (times, replicates)."""
        ranks, segments, lane = self._ranks, self._segments, self._lane(0)
        times = jnp.broadcast_to(times[:, None], (times.size, lane.size))
        if not ranks.cut.has_knots:
            return 1 + _last_within(times, ranks.n, lambda k: self._place(k, lane))

        def knot(segment: Array) -> Array:
            return _take(segments.below, self._lane(segment))

        segment = _last_within(times * ranks.n, jnp.int32(ranks.cut.width - 1), knot)
        lane = self._lane(segment)
        place = (times * ranks.n - knot(segment)) / _take(segments.span, lane)
        k = _last_within(place, _take(segments.points, lane), lambda k: self._place(k, lane))
        rank = ranks.of_knot(self._batch * ranks.cut.width + segment) + k
        return jnp.where(place < 0, 0, rank - self.first + 1)

    def _lane(self, segment: Array | int) -> Array:
        replicates = self._segments.replicate.size // self._ranks.cut.width
        return jnp.int32(segment) * replicates + jnp.arange(replicates, dtype=np.int32)

    def _place(self, k: Array, lane: Array) -> Array:
        return _take(self._places.ravel(), k.astype(np.int32) * self._places.shape[1] + lane)


def _take(array: Array, index: Array) -> Array:
    return array.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _last_within(limit: Array, most: Array, rising: Callable[[Array], Array]) -> Array:
    """The largest k up to `most` with rising(k) ≤ limit, or else 0."""
    most = most.astype(np.int32)

    def halve(state: tuple[Array, Array]) -> tuple[Array, Array]:
        found, step = state
        further = jnp.minimum(found + step, most)
        return jnp.where(rising(further) <= limit, further, found), step >> 1

    start = jnp.zeros(limit.shape, np.int32), np.int32(2**30) >> (lax.clz(most.max()) - 1)
    return lax.while_loop(lambda state: state[1] > 0, halve, start)[0]
