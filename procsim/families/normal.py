"""The normal family, with mean loc and standard deviation scale."""

import math

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.normals()


def _log_density(x: Array) -> Array:
    return -(x * x + math.log(2 * math.pi)) / 2


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    loc = sample.mean(lambda x: x) if "loc" in free else jnp.full(sample.replicates, given["loc"])
    return {"loc": loc, "scale": jnp.sqrt(sample.mean(lambda x, loc: (x - loc) ** 2, loc))}


normal = Family("normal", stats.norm, _draw, _log_density, _fit)
