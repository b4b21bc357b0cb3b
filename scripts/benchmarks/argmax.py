"""The Brownian argmax, beside the smallest grid that could come within 1e-3 of its law.

A grid's largest atom, about pdf(0)·step, keeps it at least half as far from a continuous law, and
so does the tail that it leaves out. So no grid is coarser or shorter than the peers' own.
"""

import functools

import numpy as np
from benchmarks.harness import Case, Peer, numpy_peer, simulation

import procsim as ps

DISTANCE = 1e-3


def grid_walk(rng, reps, step, fall):
    """A side at a time, in float32 and in units of a step's standard deviation."""
    walk = rng.standard_normal((2, reps, fall.size), np.float32)
    walk[..., 0] = 0
    np.cumsum(walk, axis=-1, out=walk)
    walk -= fall
    places = walk.argmax(axis=-1)
    right, left = np.take_along_axis(walk, places[..., None], -1)[..., 0]
    return step * np.where(right > left, places[0], -places[1]), step**0.5 * np.maximum(right, left)


def _vmap_peer(step, fall):
    size = 2**28 // fall.size

    @functools.cache
    def compiled():
        import jax
        import jax.numpy as jnp

        def replicate(key):
            steps = jax.random.normal(key, (2, fall.size), np.float32).at[:, 0].set(0)
            walk = jnp.cumsum(steps, axis=1) - fall
            side, place = jnp.divmod(walk.argmax(), fall.size)
            return step * place * (1 - 2 * side), step**0.5 * walk.max()

        return jax.jit(
            lambda seed: jax.vmap(replicate)(jax.random.split(jax.random.key(seed), size))
        )

    def run(reps):
        for result in [compiled()(block) for block in range(-(-reps // size))]:
            result[0].block_until_ready()

    return Peer("vmap", [run], target=20, on_gpu=True)


def smallest_grid(drift, exponent):
    law = ps.laws.chernoff() if drift == "quadratic" else ps.laws.change_point(scale=0.25)
    step = 2 * DISTANCE / law.pdf(0)
    return step, np.float32(np.arange(0, law.isf(DISTANCE), step) ** exponent / step**0.5)


def _case(drift, exponent):
    step, fall = smallest_grid(drift, exponent)
    peers = [numpy_peer(grid_walk, 2 * fall.size, 20, step=step, fall=fall), _vmap_peer(step, fall)]
    run = simulation("brownian_argmax", drift=drift)
    return Case(f"brownian_argmax: {drift} drift", run, 1, peers)


CASES = [_case("quadratic", 2), _case("absolute", 1)]
