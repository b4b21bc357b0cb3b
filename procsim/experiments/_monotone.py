"""What the monotone estimators share: the conditions of their theorem, and its limit."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from jax import Array
from scipy.differentiate import derivative
from scipy.special import expit

from procsim.checks import InputError
from procsim.engine.experiment import Experiment, NoLimit
from procsim.engine.tracing import Kernel
from procsim.experiments._estimator import estimator
from procsim.kernels import tabulated
from procsim.laws import chernoff

Function = Callable[[Any], Any]
_PROBES = np.union1d(np.linspace(0, 1, 2**12 + 1)[1:-1], expit(np.linspace(-28, 28, 2**10)))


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
    values = function(dist.ppf(_PROBES))
    rounding = 1e-12 * (abs(values) + np.median(abs(values)))
    return bool((values + rounding >= np.maximum.accumulate(values)).all())


def chernoff_limit(curve: Function, name: str, design: Any, at: float, variance: float) -> Any:
    """κZ with κ³ = 4·variance·|curve′|/g at the point, where g is the design's density."""
    low, high = design.support()
    if not low < at < high:
        return NoLimit(f"{at:g} is an end of the support, and the limit needs an inner point")
    step = 1e-3 * min(at - low, high - at, design.ppf(0.75) - design.ppf(0.25))
    # From each side, at two step sizes. At a flat point these differ as much as at a corner.
    steps = {"step_direction": [[-1], [1]], "initial_step": [step, step / 8]}
    slopes = derivative(curve, at, order=6, maxiter=1, **steps).df
    if not np.ptp(slopes) < 1e-4 * abs(slopes.mean()):
        return NoLimit(f"{name} is flat or has no derivative at {at:g}")
    densities = design.pdf(at + 1e-6 * step * np.array([0, -1, 1]))
    if not np.ptp(densities) < 1e-4 * densities.min():
        return NoLimit(f"the observations' density is not positive and continuous at {at:g}")
    return chernoff(scale=math.cbrt(4 * variance * abs(slopes[:, 0].mean()) / densities[0]))


def quantile_table(dist: Any, name: str) -> np.ndarray:
    """For `quantile`: the two ends of a uniform, or else a table that is seen to be right."""
    if dist.dist.name == "uniform":
        return np.array(dist.support(), np.float64)
    refusal = InputError(f"{name}'s quantiles are too steep or too rough to compute exactly")
    try:
        table = tabulated.tabulate(dist, np.array([0.5]))
    except (InputError, IndexError):
        raise refusal from None
    # A corner or a jump inside a cell makes its polynomial miss the next one.
    starts = table[0, 1:]
    if not abs(dist.cdf(table.sum(axis=0)[:-1]) - dist.cdf(starts)).max() < 1e-11:
        raise refusal
    return table


def quantile(table: Array, u: Array) -> Array:
    return table[0] + (table[1] - table[0]) * u if table.ndim == 1 else tabulated.quantile(table, u)
