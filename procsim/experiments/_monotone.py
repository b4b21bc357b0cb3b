"""What the monotone estimators share: the conditions of their theorem, and its limit."""

import math
import warnings
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev, polynomial
from scipy.differentiate import derivative
from scipy.special import expit, logit

from procsim.checks import InputError
from procsim.engine.experiment import Experiment, NoLimit
from procsim.engine.tracing import Kernel
from procsim.experiments._estimator import estimator
from procsim.laws import chernoff

Function = Callable[[Any], Any]
_REACH = 36  # of the log odds: as near to 1 as a float64 goes
_CELLS_PER_UNIT, _DEGREE = 32, 7
_PROBES = np.union1d(logit(np.arange(1, 2**12) / 2**12), np.linspace(-25, 25, 2**10))


def cube_root(
    kernel: Kernel, parameters: Mapping[str, Any], *, n: int, error: str, **description: Any
) -> Experiment:
    """An estimator at the rate n^(1/3), from a kernel that reads a window of ranks."""
    work = 16 * (parameters["size"] + 1)
    description |= {"n": n, "symbols": ("∛n", error), "work": work, "frozen": True}
    return estimator(kernel, parameters, rate=math.cbrt(n), **description)


def point_of(dist: Any, at: Any, name: str) -> float:
    low, high = dist.support()
    is_number = isinstance(at, Real) and not isinstance(at, bool) and math.isfinite(at)
    if not (is_number and low <= at <= high):
        raise InputError(f"at must be a number in {name}'s support, {low:g} to {high:g}, not {at}")
    return float(at)


def rises(function: Function, dist: Any) -> bool:
    """Whether a function never falls by more than rounding, over many quantiles of `dist`."""
    with np.errstate(all="ignore"):
        values = function(np.sort(_quantiles(dist, _PROBES)))
    values = values[np.isfinite(values)]
    rounding = 1e-12 * (abs(values) + np.median(abs(values)))
    return bool((values + rounding >= np.maximum.accumulate(values)).all())


def chernoff_limit(curve: Function, name: str, design: Any, at: float, variance: float) -> Any:
    """κZ with κ³ = 4·variance·|curve′|/g at the point, where g is the design's density."""
    low, high = design.support()
    if not low < at < high:
        return NoLimit(f"{at:g} is an end of the support, and the limit needs an inner point")
    room, spread = min(at - low, high - at), design.ppf(0.75) - design.ppf(0.25)
    steps = np.minimum(room * np.array([0.5, 1e-3, 1e-6]), spread * np.array([1e-3, 1e-3, 1e-6]))
    slope = next(filter(None, (_slope(curve, at, step) for step in steps)), None)
    if slope is None:
        return NoLimit(f"{name} is flat or has no derivative at {at:g}")
    densities = design.pdf(at + steps[-1] * np.array([0, -1e-3, 1e-3]))
    if not np.ptp(densities) < 1e-4 * densities.min():
        return NoLimit(f"the observations' density is not positive and continuous at {at:g}")
    return chernoff(scale=math.cbrt(4 * variance * abs(slope) / densities[0]))


def quantile_table(dist: Any, name: str) -> np.ndarray:
    """For `quantile`: the two ends of a uniform, or else a table that is seen to be right."""
    if dist.dist.name == "uniform":
        return np.array(dist.support(), np.float64)
    # `tabulated.tabulate` asks for digits far out in the tails, where many of SciPy's quantile
    # functions have none. Here it is enough to be right in probability.
    starts = np.arange(-_REACH, _REACH, 1 / _CELLS_PER_UNIT)
    nodes = (chebyshev.chebpts1(_DEGREE + 1) + 1) / 2
    values = _quantiles(dist, starts + nodes[:, None] / _CELLS_PER_UNIT)
    table = np.linalg.solve(polynomial.polyvander(nodes, _DEGREE), values)
    # A corner or a jump inside a cell makes its polynomial miss at the ends.
    misses = dist.cdf([table[0], table.sum(axis=0)]) - expit([starts, starts + 1 / _CELLS_PER_UNIT])
    if not abs(misses).max() < 1e-11:
        raise InputError(f"{name}'s quantiles are too steep or too rough to compute exactly")
    return table


def quantile(table: Array, u: Array) -> Array:
    if table.ndim == 1:
        return table[0] + (table[1] - table[0]) * u
    cells = table.shape[1]
    place = jnp.clip(jnp.log(u / jnp.maximum(1 - u, 0)) * _CELLS_PER_UNIT + cells // 2, 0, cells)
    cell = jnp.minimum(place.astype(np.int32), cells - 1)
    # A slice of the table would count as each replicate's memory, and shrink the tile.
    value = jnp.zeros_like(u)
    for power in range(_DEGREE, -1, -1):
        value = value * (place - cell) + table.at[power, cell].get(mode="promise_in_bounds")
    return value


def _slope(curve: Function, at: float, step: float) -> float | None:
    """The derivative, if both sides and two step sizes agree. At a flat point they do not."""
    steps = {"step_direction": [[-1], [1]], "initial_step": [step, step / 8]}
    with np.errstate(all="ignore"):
        slopes = derivative(curve, at, order=4, maxiter=1, **steps).df
    return slopes[:, 0].mean() if np.ptp(slopes) < 1e-4 * abs(slopes.mean()) else None


def _quantiles(dist: Any, log_odds: np.ndarray) -> np.ndarray:
    tail = expit(-abs(log_odds))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.where(log_odds < 0, dist.ppf(tail), dist.isf(tail))
