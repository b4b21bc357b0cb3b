"""The negative binomial family: the failures before success number n, which need not be whole.

With n and p both free the likelihood has one maximum if the sample's variance exceeds its mean.
Otherwise it rises towards the Poisson law, and the fit is the member whose variance exceeds its
mean by one part in 10⁸.
"""

import math

import jax.numpy as jnp
from jax import Array, lax
from scipy import stats

from procsim.families.base import DiscreteFamily, Parameters
from procsim.families.gamma import gamma
from procsim.kernels.count_tails import negative_binomial_log_mass, negative_binomial_log_tails
from procsim.kernels.elementary import polynomial
from procsim.kernels.logarithm import log1p_less_line
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates

POISSON_ODDS = 1e8  # p/(1 − p) of the member that stands for the Poisson law

_LEAST_N = 1e-14
_HALVINGS = 44
_DIGAMMA_SERIES = [1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32760]


def _draw(variates: Variates, n: Array, p: Array) -> Array:
    return variates.poissons(gamma.draw(variates, n) * (1 - p) / p)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    mean = sample.mean(lambda x: x - given["loc"])
    if "n" not in free:
        return {"p": given["n"] / (given["n"] + mean)}

    def score(n: Array) -> Array:
        """mean ψ(x + n) − ψ(n) + log p, arranged not to cancel at a large n."""

        def term(x: Array, n: Array, mean: Array) -> Array:
            k = x - given["loc"]
            spread = log1p_less_line((k - mean) / (n + mean), (n + k) / (n + mean))
            return _digamma_less_log(n + k) - _digamma_less_log(n) + spread

        profile = sample.mean(term, n, mean)
        return profile if "p" in free else profile + jnp.log1p(mean / n) + jnp.log(given["p"])

    def halve(_: Array, ends: tuple[Array, Array]) -> tuple[Array, Array]:
        middle = (ends[0] + ends[1]) / 2
        rises = score(jnp.exp(middle)) > 0
        return jnp.where(rises, middle, ends[0]), jnp.where(rises, ends[1], middle)

    size = jnp.where(mean > 0, mean, 1)
    most = POISSON_ODDS * size if "p" in free else 1 + size / (1 - given["p"])
    ends = jnp.full_like(mean, math.log(_LEAST_N)), jnp.log(most)
    n = jnp.exp(lax.fori_loop(0, _HALVINGS, halve, ends)[0])
    if "p" in free:
        variance = sample.mean(lambda x, mean: (x - given["loc"] - mean) ** 2, mean)
        n = jnp.where(variance > mean * (1 + 1 / POISSON_ODDS), n, most)
    return {"n": n, "p": n / (n + mean)}


def _digamma_less_log(x: Array) -> Array:
    """ψ(x) − log x, by its series from 10 up and the recurrence below."""
    inverse = 1 / jnp.where(x < 10, x + 10, x)
    series = -inverse * (0.5 + inverse * polynomial(_DIGAMMA_SERIES, inverse * inverse))
    return series + jnp.where(x < 10, jnp.log1p(10 / x) - sum(1 / (x + j) for j in range(10)), 0)


negative_binomial = DiscreteFamily(
    "negative_binomial",
    stats.nbinom,
    _draw,
    negative_binomial_log_mass,
    _fit,
    log_tails=negative_binomial_log_tails,
)
