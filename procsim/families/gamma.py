"""The gamma family, with density proportional to xᵃ⁻¹·exp(−x)."""

import jax.numpy as jnp
from jax import Array
from jax.scipy.special import gammaln, xlogy
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.fitting import climb, moved
from procsim.kernels.newton import Point, expansion
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates, a: Array) -> Array:
    # Gamma(a) is Gamma(a + 1)·U^(1/a), which reaches the shapes under 1.
    return variates.gammas(a + 1) * jnp.exp(-variates.exponentials() / a)


def _log_density(x: Array, a: Array) -> Array:
    return xlogy(a - 1, x) - x - gammaln(a)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    mean, mean_log = sample.mean(lambda x: (x - given["loc"], jnp.log(x - given["loc"])))

    def loss(point: Point) -> Array:
        a, scale = (moved(given, free, point)[name] for name in ("a", "scale"))
        return gammaln(a) + a * (jnp.log(scale) - mean_log) + mean / scale

    return climb(lambda point: expansion(loss, point), sample, given, free)


gamma = Family("gamma", stats.gamma, _draw, _log_density, _fit)
