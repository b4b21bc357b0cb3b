"""Inequalities that hold at every sample size."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procsim.checks import InputError, probability

__all__ = ["dkw", "dkw_epsilon"]


def dkw(n: ArrayLike, epsilon: ArrayLike) -> NDArray[np.float64]:
    """Dvoretzky, Kiefer and Wolfowitz: P(sup |Fₙ − F| > ε) ≤ min(1, 2·exp(−2nε²)), for any F."""
    return np.minimum(
        1, 2 * np.exp(-2 * _at_least(1, n, "n") * _at_least(0, epsilon, "epsilon") ** 2)
    )


def dkw_epsilon(n: ArrayLike, level: float = 0.05) -> NDArray[np.float64]:
    """The ε at which `dkw` equals `level`: Fₙ ± ε misses F with at most that probability."""
    return np.sqrt(np.log(2 / probability(level, "level")) / (2 * _at_least(1, n, "n")))


def _at_least(least: int, values: ArrayLike, name: str) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be a number or an array of numbers, not {values!r}")
    if (wrong := array[~((array >= least) & (array < np.inf))]).size:
        raise InputError(f"{name} must be finite and at least {least}, not {wrong[0]}")
    return array.astype(np.float64)
