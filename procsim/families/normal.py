"""The normal family, with mean loc and standard deviation scale."""

import math

import jax.numpy as jnp
from jax import Array
from jax.scipy.special import erfc
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.elementary import polynomial
from procsim.kernels.probit import probit
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails, symmetric
from procsim.kernels.variates import Variates

_FAR = 35  # from here on Mills' series is right to rounding, and soon the tail would underflow
_MILLS = [1, -1, 3, -15, 105, -945]


def _draw(variates: Variates) -> Array:
    return variates.normals()


def _log_density(x: Array) -> Array:
    return -(x * x + math.log(2 * math.pi)) / 2


def normal_tails(x: Array) -> Tails:
    beyond, is_far = erfc(abs(x) * math.sqrt(0.5)) / 2, abs(x) > _FAR
    inverse = 1 / jnp.maximum(abs(x), _FAR)
    ratio = polynomial(_MILLS, inverse * inverse) * inverse
    log_beyond = jnp.log(jnp.where(is_far, ratio, beyond)) + jnp.where(is_far, _log_density(x), 0)
    return symmetric(x, log_beyond, jnp.log1p(-beyond))


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    loc = sample.mean(lambda x: x) if "loc" in free else jnp.full(sample.replicates, given["loc"])
    return {"loc": loc, "scale": jnp.sqrt(sample.mean(lambda x, loc: (x - loc) ** 2, loc))}


normal = Family("normal", stats.norm, _draw, _log_density, _fit, normal_tails, probit)
