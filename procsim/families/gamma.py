"""The gamma family, with density proportional to xᵃ⁻¹·exp(−x)."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.special import digamma, gammaln, polygamma, xlogy
from scipy import stats

from procsim.families._irregular import log_gap, outer_ends
from procsim.families.base import Family, Parameters
from procsim.kernels.incomplete import gamma_tails
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates

# The search for a freed loc steps up from so many times mean − least below the least point.
_FARTHEST, _STRIDE, _TURNS = 100, 0.7, 80


def _draw(variates: Variates, a: Array) -> Array:
    # Gamma(a) is Gamma(a + 1)·U^(1/a), which reaches the shapes under 1.
    return variates.gammas(a + 1) * jnp.exp(-variates.exponentials() / a)


def _log_density(x: Array, a: Array) -> Array:
    return xlogy(a - 1, x) - x - gammaln(a)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    if "loc" in free:
        loc = _threshold(sample, given, free)
    else:
        loc = jnp.broadcast_to(given["loc"], sample.replicates)
    return _fit_above(loc, sample, given, free)


def _fit_above(loc: Array, sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    """The best member with this loc."""
    if "a" not in free:
        a = given["a"]
        mean = sample.mean(jnp.subtract, loc)
    else:
        mean, gap = log_gap(sample, jnp.subtract, loc)
        a = _shape_for(gap) if "scale" in free else _digamma_root(mean / given["scale"], gap)
    return {"a": a, "loc": loc, "scale": mean / a if "scale" in free else given["scale"]}


def _threshold(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Array:
    """The first maximum of the profile likelihood as loc rises towards the least point.

    With a < 1 the likelihood is unbounded at that point. If it rises all the way there, loc is one
    gap below it. If it falls from the start, the sample is no more skewed than a normal one.
    """
    least, _ = sample.extremes()
    spread = sample.mean(jnp.subtract, least)
    farthest = _FARTHEST * spread
    if "scale" not in free:
        farthest *= jnp.maximum(1, spread / given["scale"])
    if "a" not in free:
        farthest *= jnp.maximum(1, jnp.sqrt(given["a"]))

    def narrow(turn: Array, bracket: tuple[Array, Array]) -> tuple[Array, Array]:
        near, far = bracket  # distances below the least point; near is 0 until the slope turns
        trial = jnp.where(near > 0, (near + far) / 2, far * _STRIDE)
        member = _fit_above(least - trial, sample, given, free)
        reciprocal = sample.mean(lambda x, loc: 1 / (x - loc), member["loc"])
        rises = ~((member["a"] - 1) * member["scale"] * reciprocal > 1)
        return jnp.where(rises, near, trial), jnp.where(rises, trial, far)

    near, far = lax.fori_loop(0, _TURNS, narrow, (jnp.zeros_like(least), farthest))
    return jnp.where(near > 0, least - (near + far) / 2, outer_ends(sample)[0])


def _digamma_root(mean: Array, gap: Array) -> Array:
    """The root of ψ(a) = log(mean) − gap, by Newton's method from Minka's start."""
    target = jnp.log(mean) - gap
    start = jnp.where(target > -2.22, jnp.exp(target) + 0.5, -1 / (target + np.euler_gamma))
    return lax.fori_loop(0, 6, lambda _, a: a - (digamma(a) - target) / polygamma(1, a), start)


def _shape_for(gap: Array) -> Array:
    """The root of log a − ψ(a) = gap, by Newton's method in 1/a, in which it is nearly linear."""

    def improve(_: Array, a: Array) -> Array:
        miss = jnp.log(a) - digamma(a) - gap
        return 1 / (1 / a + miss / (a - a * a * polygamma(1, a)))

    start = (3 - gap + jnp.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    # For so large a shape the start is already right to rounding, and `miss` would be noise.
    return jnp.where(start > 1e6, start, lax.fori_loop(0, 5, improve, start))


gamma = Family("gamma", stats.gamma, _draw, _log_density, _fit, log_tails=gamma_tails)
