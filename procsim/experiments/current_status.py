"""The maximum likelihood estimator of a distribution function from current status data."""

from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim import families
from procsim.checks import whole_number
from procsim.engine.experiment import Experiment
from procsim.experiments import _monotone
from procsim.experiments._window import random_window
from procsim.kernels.minorant import Diagram, segments_for
from procsim.kernels.segments import LARGEST_SAMPLE
from procsim.kernels.stream import Stream
from procsim.kernels.tabulated import quantile, tabulate
from procsim.kernels.variates import Variates


def current_status(
    n: int, dist: Any = "uniform", inspection: Any = "uniform", at: float = 0.5
) -> Experiment:
    """The estimator of a cdf at a point from current status data, with a Chernoff limit.

    Each event time X ~ `dist` is seen only as 1{X ≤ T}, at an independent T ~ `inspection`. The
    maximum likelihood estimate F̂ is the isotonic fit to these, read at the last T up to the point,
    and is 0 before the first. ∛n·(F̂ − F) tends to κZ, where Z has Chernoff's law,
    κ³ = 4F(1 − F)·f/g, and f and g are the densities of X and T.
    """
    n = whole_number(n, "n", most=LARGEST_SAMPLE)
    dist, inspection = families.continuous(dist), families.continuous(inspection)
    at = _monotone.point_of(inspection, at, "inspection")
    truth, fraction = dist.cdf(at), inspection.cdf(at)

    first, size = random_window(n, fraction, lambda u: dist.cdf(inspection.ppf(u)), _cumulant)
    tables = {"events": tabulate(dist), "times": tabulate(inspection, name="inspection")}
    # F and F − 1 have one derivative, and the nearer to 0 has more digits.
    curve = dist.cdf if truth < 0.5 else dist.sf
    return _monotone.cube_root(
        _CurrentStatus(segments_for(size)),
        {"n": n, "first": first, "size": size, "truth": truth, "fraction": fraction, **tables},
        limit=_monotone.chernoff_limit(curve, "dist's cdf", inspection, at, truth * dist.sf(at)),
        error="F̂ − F",
        name="current_status",
        n=n,
    )


def _cumulant(tilt: np.ndarray, chance: Any, level: Any) -> np.ndarray:
    """Of Σ(status − level), over Poisson points."""
    return chance * np.expm1(tilt * (1 - level)) + (1 - chance) * np.expm1(-tilt * level)


@dataclass(frozen=True)
class _CurrentStatus:
    segments: int

    def __call__(
        self,
        stream: Stream,
        replicates: Array,
        n: Array,
        first: Array,
        size: Array,
        truth: Array,
        fraction: Array,
        events: Array,
        times: Array,
    ) -> dict[str, Array]:
        def status(v: Array, u: Array, _: Array) -> Array:
            return quantile(events, v) <= quantile(times, u)

        uniforms = Diagram.flat(stream, replicates, size, self.segments).ordered_uniforms(first, n)
        last = uniforms.last_up_to(fraction)
        fit = uniforms.summed(Variates.uniforms, status).minorant_slope(last - 1)
        return {"raw_error": jnp.where(first + last > 0, fit, 0) - truth}
