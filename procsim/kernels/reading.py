"""Read the ECDF and its inverse from ordered uniforms, as their pieces go by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels import ordered
from procsim.kernels.ordered import Totals
from procsim.kernels.piece import Piece
from procsim.kernels.segments import LONGEST, Cut
from procsim.kernels.stream import Stream
from procsim.kernels.terms import Term

T = TypeVar("T")

_SHORT = 128  # a sample this short gets a buffer to match


@dataclass(frozen=True)
class Reader:
    """The shape of the work. One compiled kernel serves every n with the same reader."""

    cut: Cut
    record: int
    dtype: type[np.floating]

    @classmethod
    def for_size(cls, n: int, double: bool = False) -> "Reader":
        record = _SHORT if n <= _SHORT else LONGEST
        return cls(Cut.for_size(n), record, np.float64 if double else np.float32)

    def scan(
        self,
        stream: Stream,
        replicates: Array,
        n: Array,
        terms: tuple[Term, ...],
        visit: Callable[[T, Piece], T],
        state: T,
    ) -> tuple[Totals, T]:
        shape = self.record, self.dtype
        return ordered.scan(stream, replicates, n, self.cut, terms, visit, state, *shape)


def needs_double(n: int, times: np.ndarray) -> bool:
    """Whether 10¹⁰ replicates could see float32's rounding in the count of points up to a time.

    A place in a segment is off by up to 3e-8, while the count's variance is only about n·(1 − t).
    """
    return bool(min(n, LONGEST) ** 2 > 2**17 * n * (1 - times[times < 1].max(initial=0)))


def at_ranks(piece: Piece, ranks: Array, so_far: Array) -> Array:
    """`so_far`, with the order statistics that this piece holds put in their rows."""
    ranks = ranks[:, None]
    return jnp.where((piece.first <= ranks) & (ranks < piece.stop), piece.at(ranks), so_far)


def largest(
    piece: Piece,
    first: Array,
    last: Array,
    rows: int,
    of: Callable[[Array, Array], Array],
    so_far: Array,
) -> Array:
    """The larger of `so_far` and of(rank, u) over a piece's ranks from `first` to `last`."""
    first, last = jnp.maximum(first, piece.first), jnp.minimum(last, piece.stop - 1)

    def add_rows(turn: Array, best: Array) -> Array:
        ranks = jnp.minimum(first + turn * rows + jnp.arange(rows)[:, None], last)
        return jnp.maximum(best, of(ranks, piece.at(ranks)).max(axis=0))

    return lax.fori_loop(0, (last - first) // rows + 1, add_rows, so_far)
