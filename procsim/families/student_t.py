"""Student's t family, with df degrees of freedom."""

import math

import jax.numpy as jnp
from jax import Array
from jax.scipy.special import gammaln
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.elementary import half_turn
from procsim.kernels.location import cauchy_location
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates, df: Array) -> Array:
    # Bailey's polar method, with one of the two coordinates: they are not independent.
    radius = jnp.sqrt(df * jnp.expm1(2 / df * variates.exponentials()))
    return radius * half_turn(variates.uniforms())[1]


def _log_density(x: Array, df: Array) -> Array:
    constant = gammaln((df + 1) / 2) - gammaln(df / 2) - jnp.log(math.pi * df) / 2
    return constant - (df + 1) / 2 * jnp.log1p(x * x / df)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters | None:
    if free != ("loc",):
        return None  # with the scale free there is one stationary point (Kent and Tyler, 1991)
    start = jnp.full(sample.replicates, given["loc"])
    return {"loc": cauchy_location(sample, given["scale"] * jnp.sqrt(given["df"]), start)}


student_t = Family("student_t", stats.t, _draw, _log_density, _fit)
