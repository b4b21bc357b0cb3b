"""The Philox4x32-10 counter-based generator of Salmon, Moraes, Dror and Shaw (2011)."""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array

Words = tuple[Array, Array, Array, Array]

_ROUNDS = 10
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = np.uint32(0x9E3779B9), np.uint32(0xBB67AE85)
_HALF = np.uint64(32)


def philox(counter: Sequence[Array], key: Sequence[Array], lane: type = np.uint64) -> Words:
    """Four random uint32 words from four counter words and two key words, which broadcast."""
    # Between rounds a CPU keeps words in the low halves of uint64 lanes, as narrowing them costs it
    # a shuffle. A GPU's registers have 32 bits, and uint32 lanes save it an instruction a multiply.
    a, b, c, d = (word.astype(lane) for word in counter)
    key_a, key_c = key
    for _ in range(_ROUNDS):
        left, right = _low_half(a) * _MULTIPLIERS[0], _low_half(c) * _MULTIPLIERS[1]
        a = (right >> _HALF).astype(lane) ^ b ^ key_a.astype(lane)
        c = (left >> _HALF).astype(lane) ^ d ^ key_c.astype(lane)
        b, d = right.astype(lane), left.astype(lane)
        key_a, key_c = key_a + _KEY_STEPS[0], key_c + _KEY_STEPS[1]
    return a.astype(np.uint32), b.astype(np.uint32), c.astype(np.uint32), d.astype(np.uint32)


def join(low: Array, high: Array) -> Array:
    """Two uint32 words as one uint64."""
    return low.astype(np.uint64) | (high.astype(np.uint64) << _HALF)


def split(wide: Array) -> tuple[Array, Array]:
    """The low and high uint32 words of a uint64."""
    return wide.astype(np.uint32), (wide >> _HALF).astype(np.uint32)


def side_by_side(words: Sequence[Array]) -> Array:
    """Four words stacked on a last axis, in a way that XLA's CPU code computes together."""
    a, b, c, d = (word[..., None] for word in words)
    which = jnp.arange(4)
    return jnp.where(which < 2, jnp.where(which == 0, a, b), jnp.where(which == 2, c, d))


def _low_half(wide: Array) -> Array:
    return wide.astype(np.uint64) & np.uint64(0xFFFFFFFF)
