"""Deal ordered, pooled observations out to samples at random, one at a time and with no sort."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.stream import Stream


def deal(
    stream: Stream,
    replicates: Array,
    sizes: Array,
    edges: Array,
    blocks: Array,
    update: Callable[[Array, Array, Array, Array, Array], Array],
    totals: Array,
) -> Array:
    """Fold `update(totals, start, stop, before, after)` over the blocks of a random permutation.

    Block j is the observations from `edges[j]` up to `edges[j + 1]`. `before` and `after` count
    what each sample holds, with a row for each sample and a column for each replicate. `sizes` is
    a column.
    """

    def one_observation(place: Array, room: Array) -> Array:
        # Row i is the room left in samples 0 to i. The observation takes a free seat at random.
        u, _ = stream.uniforms(replicates, place)
        return room - (lax.optimization_barrier(u * (sizes.sum() - place)) < room)

    def held(room: Array) -> Array:
        return sizes - jnp.diff(room, axis=0, prepend=0)

    def one_block(j: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        room, totals = state
        left = lax.fori_loop(edges[j], edges[j + 1], one_observation, room)
        start, stop = edges[j].astype(np.float64), edges[j + 1].astype(np.float64)
        return left, update(totals, start, stop, held(room), held(left))

    room = jnp.broadcast_to(jnp.cumsum(sizes, axis=0), (len(sizes), len(replicates)))
    return lax.fori_loop(0, blocks, one_block, (room, totals))[1]
