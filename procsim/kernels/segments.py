"""Cut a sample of ordered uniforms into segments that float32 can stream.

The n points leave n + 1 spacings, which are shared out evenly among the segments. The points
between segments, the knots, are drawn in float64 from gamma variates. Given the knots, each segment
holds independent ordered uniforms of its own, so segments can run side by side as vector lanes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim.kernels.stream import Stream

LONGEST = 1024  # points in a segment; float32's error in √n·D grows as the root of this
LARGEST_SAMPLE = 10**12  # a segment's number has to fit the 32 bits of a substream

_WIDTHS = (2048, 256, 16, 1)
_SEGMENT_GAMMA, _REST_GAMMA = 2**31, 2**31 + 2**30  # positions that no point uses


class Segments(NamedTuple):
    """A segment a lane, in units of 1/n. A field that every lane shares may be a scalar."""

    replicate: Array
    number: Array  # counted from the bottom; also its substream
    points: Array  # how many lie strictly between its knots
    span: Array  # upper knot − lower knot
    gap: Array  # the lower knot as a Point, but for `above`, which is the upper knot's
    below: Array
    above: Array
    rank: Array
    rank_from_top: Array

    def astype(self, dtype: type[np.floating]) -> "Segments":
        return Segments(*self[:2], *(field.astype(dtype) for field in self[2:]))


@dataclass(frozen=True)
class Cut:
    """The shape of the work. One compiled kernel serves every n with the same cut."""

    has_knots: bool
    width: int  # segments of one sample that run side by side, a batch

    @classmethod
    def for_size(cls, n: int) -> "Cut":
        # The widest batch whose segments are still half full.
        fitting = (width for width in _WIDTHS if 2 * n >= width * LONGEST)
        return cls(has_knots=n > LONGEST, width=next(fitting, 1))


@dataclass(frozen=True)
class Ranks:
    """Where the knots fall among the ranks 0 to n + 1. The first segments take the remainder."""

    n: Array
    cut: Cut

    @property
    def batches(self) -> Array:
        return -(-self.n // (self.cut.width * LONGEST))

    @property
    def _spacings(self) -> tuple[Array, Array]:
        return jnp.divmod(self.n + 1, self.batches * self.cut.width)

    @property
    def most_points(self) -> Array:
        """The points inside the longest segment. No segment is shorter by more than one."""
        return self.of_knot(1) - 1

    def of_knot(self, segment: Array | int) -> Array:
        """The rank of a segment's lower knot."""
        each, longer = self._spacings
        return segment * each + jnp.minimum(segment, longer)

    def segment_of(self, rank: Array) -> Array:
        """The segment whose lower knot or interior holds a rank."""
        each, longer = self._spacings
        return jnp.maximum(rank // (each + 1), (rank - longer) // each)


def whole_sample(replicates: Array, n: Array) -> Segments:
    """A short sample as one segment, from 0 to 1."""
    zero = jnp.zeros((), np.float64)
    return _segments(replicates, jnp.uint32(0), n, zero, n + 1, zero, n + zero, zero)


def draw_batch(
    stream: Stream, replicates: Array, ranks: Ranks, batch: Array, below: Array, above: Array
) -> tuple[Segments, Array, Array]:
    """The segments of a batch, as lanes that reshape to (width, replicates).

    Batches go from the top down. `below` and `above` place the knot at the top of this batch; the
    same two come back for the knot at its bottom.
    """
    number = batch * ranks.cut.width + jnp.arange(ranks.cut.width)[:, None]
    base, top = ranks.of_knot(number), ranks.of_knot(number + 1)
    shape = (ranks.cut.width, replicates.size)

    def lanes(array: Array) -> Array:
        return jnp.broadcast_to(array, shape).ravel()

    # Spacings are gamma variates over their total. One variate stands for all lower batches.
    # Under the lowest there are none, and a large shape spares that unused variate its rejections.
    shapes = jnp.concatenate([jnp.where(batch > 0, base[:1], LONGEST), top - base])
    positions = np.array([_REST_GAMMA] + [_SEGMENT_GAMMA] * ranks.cut.width, np.uint32)
    substreams = jnp.concatenate([number[:1], number])
    gammas = stream.gamma(shapes.astype(np.float64), replicates, positions[:, None], substreams)
    ends = jnp.cumsum(gammas.at[0].multiply(batch > 0), axis=0)
    scale = below / ends[-1]
    lower, span, upper = ends[:-1] * scale, gammas[1:] * scale, above + (ends[-1] - ends) * scale

    fields = (lanes(field) for field in (base, top, lower, span, upper[1:]))
    segments = _segments(lanes(replicates), lanes(number).astype(np.uint32), ranks.n, *fields)
    return segments, lower[0], upper[0]


def _segments(
    replicate: Array,
    number: Array,
    n: Array,
    base: Array,
    top: Array,
    below: Array,
    span: Array,
    above: Array,
) -> Segments:
    rank = base - 0.5
    return Segments(
        replicate, number, top - base - 1, span, below - rank, below, above, rank, n - rank
    )
