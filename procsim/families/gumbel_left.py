"""The Gumbel family of minima: P(X > x) = exp(−exp(x)). −X is a Gumbel maximum."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.fitting import fit
from procsim.families.gumbel import gumbel, gumbel_tails
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return -gumbel.draw(variates)


def _log_density(x: Array) -> Array:
    return gumbel.log_density(-x)


def _log_tails(x: Array) -> Tails:
    return gumbel_tails(-x)[::-1]


def _quantile(u: Array) -> Array:
    return jnp.log(-jnp.log1p(-u))


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    found = fit(gumbel, sample.map(jnp.negative), given | {"loc": -given["loc"]}, free)
    return {name: -x if name == "loc" else x for name, x in found.items()}


gumbel_left = Family(
    "gumbel_left", stats.gumbel_l, _draw, _log_density, _fit, _log_tails, _quantile
)
