"""The Weibull family: P(X > x) = exp(−xᶜ)."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.fitting import fit_threshold, unbounded
from procsim.families.gumbel import gumbel_tails
from procsim.families.gumbel_left import gumbel_left
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails
from procsim.kernels.variates import Variates


def _draw(variates: Variates, c: Array) -> Array:
    return jnp.exp(jnp.log(variates.exponentials()) / c)


def _log_density(x: Array, c: Array) -> Array:
    return jnp.log(c) + (c - 1) * jnp.log(x) - jnp.exp(c * jnp.log(x))


def _log_tails(x: Array, c: Array) -> Tails:
    return gumbel_tails(-c * jnp.log(x))[::-1]


def _quantile(u: Array, c: Array) -> Array:
    return jnp.exp(jnp.log(-jnp.log1p(-u)) / c)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters | None:
    if "loc" not in free:
        return None
    return fit_threshold(lambda x: _log_density(x, given["c"]), sample, given, free)


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    if "loc" not in free or known.get("c", 0) > 1:
        return None
    if "c" in free:
        return unbounded("c")
    if known["c"] == 1:
        return "a Weibull with c = 1 is an exponential: use that family to fit its loc"
    return "with c under 1 the likelihood has no maximum in loc; give loc in known"


weibull = Family(
    "weibull",
    stats.weibull_min,
    _draw,
    _log_density,
    _fit,
    _log_tails,
    _quantile,
    _obstacle,
    logarithm=(gumbel_left, -1),
)
