"""The gamma family, with density proportional to xᵃ⁻¹·exp(−x)."""

import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.special import digamma, gammaln, polygamma, xlogy
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.fitting import climb, moved
from procsim.kernels.newton import Point, expansion
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates, a: Array) -> Array:
    # Gamma(a) is Gamma(a + 1)·U^(1/a), which reaches the shapes under 1.
    return variates.gammas(a + 1) * jnp.exp(-variates.exponentials() / a)


def _log_density(x: Array, a: Array) -> Array:
    return xlogy(a - 1, x) - x - gammaln(a)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    mean, mean_log = sample.mean(lambda x: (x - given["loc"], jnp.log(x - given["loc"])))

    if free == ("scale",):
        return {"scale": mean / given["a"]}
    if "scale" in free:
        a = _shape_for(jnp.log(mean) - mean_log)
        return {"a": a, "scale": mean / a}

    def loss(point: Point) -> Array:
        a = moved(given, free, point)["a"]
        return gammaln(a) + a * (jnp.log(given["scale"]) - mean_log)

    return climb(lambda point: expansion(loss, point), sample, given, free)


def _shape_for(gap: Array) -> Array:
    """The root of log a − ψ(a) = gap, by Newton's method in 1/a, in which it is nearly linear."""

    def improve(_: Array, a: Array) -> Array:
        miss = jnp.log(a) - digamma(a) - gap
        return 1 / (1 / a + miss / (a - a * a * polygamma(1, a)))

    start = (3 - gap + jnp.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    # For so large a shape the start is already right to rounding, and `miss` would be noise.
    return jnp.where(start > 1e6, start, lax.fori_loop(0, 5, improve, start))


gamma = Family("gamma", stats.gamma, _draw, _log_density, _fit)
