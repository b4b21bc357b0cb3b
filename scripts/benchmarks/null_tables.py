"""KS and CvM together, under the null."""

import functools
import os
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
from benchmarks.harness import Case, Peer, numpy_peer, simulation


def sorting(rng: np.random.Generator, reps: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Float32 and in place, with the maximum taken along whichever axis is the longer."""
    u = rng.random((reps, n), np.float32)
    u.sort(axis=1)
    u -= _middles(n)
    cvm = np.einsum("ij,ij->i", u, u) + 1 / (12 * n)
    np.abs(u, out=u)
    farthest = np.ascontiguousarray(u.T).max(axis=0) if n <= 32 else u.max(axis=1)
    return (farthest + 0.5 / n) * n**0.5, cvm


@functools.cache
def _middles(n: int) -> np.ndarray:
    return ((np.arange(n) + 0.5) / n).astype(np.float32)


def goodness_of_fit(n: int, reps: int) -> None:
    """One statistic a call is all that it offers, so it is charged for KS alone."""
    from scipy import stats

    known, data = {"loc": 0, "scale": 1}, np.random.default_rng().random(n)
    stats.goodness_of_fit(
        stats.uniform, data, known_params=known, statistic="ks", n_mc_samples=reps
    )


def vmap_sort(n: int, reps: int) -> None:
    import jax

    size = max(1, 2**26 // n)
    jax.block_until_ready([_vmap_sort(n, size)(block) for block in range(-(-reps // size))])


@functools.cache
def _vmap_sort(n: int, size: int) -> Callable[[int], Any]:
    import jax
    import jax.numpy as jnp

    def replicate(key: jax.Array) -> jax.Array:
        gaps = jnp.sort(jax.random.uniform(key, (n,))) - _middles(n)
        return jnp.stack([abs(gaps).max(), gaps @ gaps])

    return jax.jit(
        lambda seed: jax.vmap(replicate)(jax.random.split(jax.random.key(seed), size)).sum(0)
    )


def _case(n: int) -> Case:
    run = simulation("edf", n=n, statistics=["ks", "cvm"])
    xla_loop = mock.patch.dict(os.environ, PROCSIM_ROUTE="gpu")(run)
    peers = [
        numpy_peer(sorting, n, target=3, n=n),
        Peer("scipy.stats.goodness_of_fit", [functools.partial(goodness_of_fit, n)], target=30),
        Peer("vmap with jnp.sort", [functools.partial(vmap_sort, n)], target=40, on_gpu=True),
        Peer("procsim's XLA loop", [xla_loop], target=1, on_gpu=True),
    ]
    return Case(f"edf: ks and cvm, n = {n:,}", run, n, peers)


CASES = [_case(n) for n in (16, 1024, 10**6)]
