"""The lognormal family: log X is normal with standard deviation s."""

import math

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.fitting import fit_threshold, unbounded
from procsim.families.normal import normal, normal_tails
from procsim.kernels.probit import probit
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails
from procsim.kernels.variates import Variates


def _draw(variates: Variates, s: Array) -> Array:
    return jnp.exp(s * variates.normals())


def _log_density(x: Array, s: Array) -> Array:
    return -((jnp.log(x) / s) ** 2 + math.log(2 * math.pi)) / 2 - jnp.log(s * x)


def _log_tails(x: Array, s: Array) -> Tails:
    return normal_tails(jnp.log(x) / s)


def _quantile(u: Array, s: Array) -> Array:
    return jnp.exp(s * probit(u))


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters | None:
    if "loc" not in free:
        return None
    return fit_threshold(lambda x: _log_density(x, given["s"]), sample, given, free)


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    return unbounded("s") if "loc" in free and "s" in free else None


lognormal = Family(
    "lognormal",
    stats.lognorm,
    _draw,
    _log_density,
    _fit,
    _log_tails,
    _quantile,
    _obstacle,
    logarithm=(normal, 1),
)
