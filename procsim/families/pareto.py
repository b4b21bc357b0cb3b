"""The Pareto family: P(X > x) = x⁻ᵇ for x ≥ 1, so that b·log X is exponential."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.families.exponential import exponential
from procsim.families.fitting import unbounded
from procsim.kernels.newton import Expansion, Point, expansion, minimise
from procsim.kernels.sample import Sample
from procsim.kernels.tails import Tails, log_complement
from procsim.kernels.variates import Variates


def _draw(variates: Variates, b: Array) -> Array:
    return jnp.exp(variates.exponentials() / b)


def _log_density(x: Array, b: Array) -> Array:
    return jnp.log(b) - (b + 1) * jnp.log(x)


def _log_tails(x: Array, b: Array) -> Tails:
    log_sf = -b * jnp.log(x)
    return log_complement(log_sf), log_sf


def _quantile(u: Array, b: Array) -> Array:
    return jnp.exp(-jnp.log1p(-u) / b)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    """If loc or the scale is free, the support starts at the least point: loc + scale is that."""
    least, _ = sample.extremes()
    scale = jnp.full_like(least, given["scale"])
    if "scale" in free:
        scale = _scale_above(least, sample, given["b"]) if "loc" in free else least - given["loc"]
    loc = least - scale if "loc" in free else jnp.full_like(least, given["loc"])
    mean_log = sample.mean(lambda x, loc, scale: jnp.log((x - loc) / scale), loc, scale)
    return {"b": 1 / mean_log, "loc": loc, "scale": scale}


def _scale_above(least: Array, sample: Sample, b: Array) -> Array:
    """The loss is convex in log scale, and has a minimum if b·(n − 1) > 1."""

    def terms(x: Array, least: Array, point: Point) -> Expansion:
        return expansion(lambda t: t[0] + (b + 1) * jnp.log1p((x - least) * jnp.exp(-t[0])), point)

    found = minimise(lambda point: sample.mean(terms, least, point), [jnp.zeros_like(least)])
    return jnp.where(b * (sample.n - 1) > 1, jnp.exp(found[0]), jnp.nan)


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    return unbounded("b") if len(free) == 3 else None


def _edges(free: tuple[str, ...]) -> tuple[int, int]:
    return int("loc" in free or "scale" in free), 0


pareto = Family(
    "pareto",
    stats.pareto,
    _draw,
    _log_density,
    _fit,
    _log_tails,
    _quantile,
    _obstacle,
    _edges,
    (exponential, -1),
)
