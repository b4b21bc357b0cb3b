"""The walk as a Pallas Mosaic GPU kernel, which keeps its state in registers throughout."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.experimental import pallas as pl
from jax.experimental.pallas import mosaic_gpu as plgpu

from procsim.kernels.elementary import log2_uniform, uniform
from procsim.kernels.route import Route
from procsim.kernels.segments import LONGEST, Segments, whole_sample
from procsim.kernels.stream import Stream
from procsim.kernels.terms import Term
from procsim.kernels.walk import WORDS, State, count_turns, start, step, walk

_BLOCK = 512  # lanes: four for each thread of a warpgroup


def mosaic_walk(
    stream: Stream, segments: Segments, terms: Sequence[Term], most_points: Array
) -> tuple[Array, ...]:
    """The totals that `walk` gives for float32 segments, to rounding."""
    if not jax.config.jax_enable_x64:
        raise RuntimeError("the Mosaic kernel needs 64-bit types on: Philox multiplies in uint64")
    lanes = segments.replicate.size
    blocks = -(-lanes // _BLOCK)
    layout = plgpu.Layout.WG_STRIDED((_BLOCK,), vec_size=1)

    def to_memory(field: Array) -> Array:
        return jnp.pad(field, (0, blocks * _BLOCK - lanes)) if field.ndim else field[None]

    def kernel(key: Any, turns: Any, reciprocals: Any, *refs: Any) -> None:
        block = pl.ds(lax.axis_index("block") * np.int32(_BLOCK), _BLOCK)

        def load(ref: Any) -> Array:
            lanes = jnp.full((_BLOCK,), ref[0]) if ref.shape == (1,) else ref[block]
            return plgpu.layout_cast(lanes, layout)

        mine = Segments(*map(load, refs[: len(segments)]))
        bits = Stream((key[0], key[1]), stream.route)

        def turn(turn_number: Array, state: State, near_top: bool) -> State:
            words = bits.words(mine.replicate, turn_number, mine.number)
            below = turn_number * np.int32(WORDS)
            for j in reversed(range(WORDS)):
                k = below.astype(np.float32) + np.float32(j + 1)
                if near_top:  # The top point's distance from 1 is finer than the hardware's log.
                    log2_v = log2_uniform(words[j], np.float32)
                else:
                    log2_v = jnp.log2(uniform(words[j], np.float32))
                log2_ratio = log2_v * reciprocals[below + np.int32(j)]
                state, _ = step(state, mine, terms, k, log2_ratio, masked=near_top, exp2=jnp.exp2)
            return state

        def full(value: float) -> Array:
            return plgpu.layout_cast(jnp.full((_BLOCK,), value, np.float32), layout)

        def descend(above: Array, lowest: Array, state: State, near_top: bool) -> State:
            def next_turn(done: Array, state: State) -> State:
                return turn(above - np.int32(1) - done, state, near_top)

            return lax.fori_loop(np.int32(0), above - lowest, next_turn, state)

        state = descend(turns[0], turns[1], start(terms, full), near_top=True)
        state = descend(turns[1], jnp.int32(0), state, near_top=False)
        for ref, total in zip(refs[len(segments) :], state.totals, strict=True):
            ref[block] = total

    totals = plgpu.kernel(
        kernel,
        out_type=[jax.ShapeDtypeStruct((blocks * _BLOCK,), np.float32)] * len(terms),
        grid=(blocks,),
        grid_names=("block",),
        # Lane semantics skip layout inference, which takes many seconds on a long turn.
        compiler_params=plgpu.CompilerParams(
            approx_math=True, lowering_semantics=plgpu.LoweringSemantics.Lane
        ),
    )(
        jnp.stack(stream.key),
        # All the turns, and those below every lane's top point: a shorter segment may start later.
        count_turns(jnp.stack([most_points, segments.points.min() - WORDS]), WORDS),
        jnp.asarray(1 / np.arange(1, LONGEST + 1), np.float32),
        *map(to_memory, segments),
    )
    return tuple(total[:lanes] for total in totals)


@functools.cache
def mosaic_works(terms: tuple[Term, ...]) -> bool:
    """Whether the kernel compiles on this card and agrees with the XLA loop on one block.

    Mosaic is experimental, and has given wrong numbers without an error.
    """

    def both(n: Array) -> tuple[Array, Array]:
        stream = Stream((jnp.uint32(1), jnp.uint32(2)), Route.MOSAIC)
        segments = whole_sample(jnp.arange(_BLOCK, dtype=np.uint64), n).astype(np.float32)
        expected, _ = walk(stream, segments, terms, n)
        return jnp.stack(mosaic_walk(stream, segments, terms, n)), jnp.stack(expected)

    n = np.int64(37)
    try:
        compiled = jax.jit(both).lower(n).compile()
        with jax.ensure_compile_time_eval():  # it must run now, while its caller is being traced
            actual, expected = jax.device_get(compiled(n))
        if np.allclose(actual, expected, rtol=1e-3, atol=1e-3):
            return True
        reason = "it disagrees with the XLA loop"
    except Exception as error:  # Pallas, MLIR and the driver each raise their own kinds.
        reason = str(error).partition("\n")[0]
    warnings.warn(f"using the slower XLA loop, as the Mosaic kernel failed: {reason}", stacklevel=1)
    return False
