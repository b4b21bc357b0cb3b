"""The uniform family, on [loc, loc + scale]."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.uniforms()


def _log_density(x: Array) -> Array:
    return jnp.zeros_like(x)


def _log_tails(x: Array) -> Tails:
    return jnp.log(x), jnp.log1p(-x)


def _quantile(u: Array) -> Array:
    return u


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    least, largest = sample.extremes()
    if free == ("loc",):  # every interval that holds the sample is as likely: take the middle one
        return {"loc": (least + largest - given["scale"]) / 2}
    return {"loc": least, "scale": largest - (least if "loc" in free else given["loc"])}


def _edges(free: tuple[str, ...]) -> tuple[int, int]:
    return int(len(free) == 2), int("scale" in free)


uniform = Family(
    "uniform", stats.uniform, _draw, _log_density, _fit, _log_tails, _quantile, edges=_edges
)
