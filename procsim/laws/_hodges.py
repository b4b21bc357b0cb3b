"""The risk of Hodges' estimator, in closed form."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm

from procsim.checks import InputError, positive, whole_number
from procsim.laws._exact import Floats

_LARGEST = 10**30


def hodges_risk(n: int, h: ArrayLike, power: float = 0.25) -> Floats:
    """n·E(θ̂ − θ)² at θ = h/√n, for θ̂ = X̄·1{|X̄| > n^(−power)} and N(θ, 1) data.

    With Z standard normal and c = n^(½ − power), it is h²·P(|h + Z| ≤ c) + E(Z²; |h + Z| > c).
    """
    c, h = cutoff(n, power), abs(shifts(h))
    ends = np.array([c - h, c + h])
    at_zero = norm.cdf(ends[0]) - norm.sf(ends[1])
    return h * h * at_zero + np.sum(norm.sf(ends) + ends * norm.pdf(ends), axis=0)


def cutoff(n: int, power: float) -> float:
    """The estimate is 0 where √n·|X̄| is no more than this."""
    if (power := positive(power, "power")) >= 0.5:
        raise InputError(f"power must be under 0.5 for θ̂ to be superefficient, not {power}")
    return whole_number(n, "n", most=_LARGEST) ** (0.5 - power)


def shifts(h: Any) -> Floats:
    try:
        values = np.array(h, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim > 1 or not values.size or not (abs(values) <= float(_LARGEST)).all():
        raise InputError(f"h must be a number or a flat list of numbers, within ±{_LARGEST:.0e}")
    return values
