"""The logistic family: P(X ≤ x) = 1/(1 + exp(−x))."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.location import logistic_location
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails, symmetric
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return _quantile(variates.uniforms())


def _quantile(u: Array) -> Array:
    return jnp.log(u / (1 - u))


def _log_density(x: Array) -> Array:
    return -abs(x) - 2 * jnp.log(1 + jnp.exp(-abs(x)))


def _log_tails(x: Array) -> Tails:
    log_within = -jnp.log1p(jnp.exp(-abs(x)))
    return symmetric(x, log_within - abs(x), log_within)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters | None:
    if free != ("loc",):
        return None
    start = jnp.full(sample.replicates, given["loc"])
    return {"loc": logistic_location(sample, given["scale"], start)}


logistic = Family("logistic", stats.logistic, _draw, _log_density, _fit, _log_tails, _quantile)
