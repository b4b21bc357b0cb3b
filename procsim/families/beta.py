"""The beta family, with density proportional to xᵃ⁻¹·(1 − x)ᵇ⁻¹ on [0, 1].

A freed end makes the likelihood unbounded, so the fit is then a local maximum. If the climb takes
a shape under 1, where there is none, the freed ends are put just outside the sample.
"""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import xlog1py, xlogy
from scipy import stats

from procsim.families._irregular import local_maximum, log_gap, outer_ends
from procsim.families.base import Family, Parameters
from procsim.families.fitting import climb, moved
from procsim.kernels.incomplete import beta_power, beta_tails
from procsim.kernels.newton import Point, expansion
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates

_FAR_SHAPE = 1e3  # an end that runs off to infinity is left where its shape passes this


def _draw(variates: Variates, a: Array, b: Array) -> Array:
    # A ratio of gammas, in logs so that small shapes do not give 0/0.
    def log_gammas(own: Variates, shape: Array) -> Array:
        return jnp.log(own.gammas(shape + 1)) - own.exponentials() / shape

    # Independent variates, from replicates that no run reaches.
    twin = replace(variates, replicates=variates.replicates.astype(np.uint64) ^ np.uint64(2**63))
    return 1 / (1 + jnp.exp(log_gammas(twin, b) - log_gammas(variates, a)))


def _log_beta(a: Array, b: Array) -> Array:
    p, q = a / (a + b), b / (a + b)
    return a * jnp.log(p) + b * jnp.log(q) - beta_power(p, q, a, b)


def _log_density(x: Array, a: Array, b: Array) -> Array:
    return xlogy(a - 1, x) + xlog1py(b - 1, -x) - _log_beta(a, b)


def _log_tails(x: Array, a: Array, b: Array) -> tuple[Array, Array]:
    return beta_tails(x, 1 - x, a, b)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    if "loc" in free or "scale" in free:
        return _fit_with_ends(sample, given, free)
    return _fit_shapes(sample, given, free)


def _fit_shapes(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    ends = [jnp.broadcast_to(given[name], sample.replicates) for name in ("loc", "scale")]
    x, x_gap = log_gap(sample, lambda x, loc, scale: (x - loc) / scale, *ends)
    y, y_gap = log_gap(sample, lambda x, loc, scale: (loc + scale - x) / scale, *ends)
    if len(free) == 2:
        total = 1 / (2 * (x * x_gap + y * y_gap))  # right to first order for large shapes
        start = {"a": x * total, "b": y * total}
    else:
        start = {"a": given["b"] * x / y} if "a" in free else {"b": given["a"] * y / x}

    def loss(point: Point) -> Array:
        member = moved(given | start, free, point)
        a, b = member["a"], member["b"]
        return a * x_gap + b * y_gap - beta_power(x, y, a, b)

    return climb(lambda point: expansion(loss, point), sample, given | start, free)


def _fit_with_ends(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    least, greatest = sample.extremes()
    margin = (greatest - least) / 4
    start = given | {name: jnp.full((), 3.0) for name in ("a", "b") if name in free}
    if "loc" in free:
        start["loc"] = (
            least - margin if "scale" in free else (least + greatest - given["scale"]) / 2
        )
    if "scale" in free:
        start["scale"] = greatest + margin - start["loc"]
    # The shapes at the ends that move: loc alone moves both.
    moving = ["b"] if "loc" not in free else ["a", "b"]

    def at_edge(member: Parameters) -> Array:
        return jnp.any(jnp.stack([member[name] < 1 for name in moving]), axis=0)

    def stops(member: Parameters) -> Array:
        runs_off = jnp.maximum(member["a"], member["b"]) > _FAR_SHAPE
        return at_edge(member) | (runs_off & {"a", "b"}.issubset(free))

    found = local_maximum(
        sample,
        start,
        free,
        lambda z, at: (at["a"] - 1) * jnp.log(z) + (at["b"] - 1) * jnp.log1p(-z),
        constant=lambda at: -_log_beta(at["a"], at["b"]),
        stops=stops,
    )
    low, high = outer_ends(sample)
    edge = dict(given)
    if "loc" in free:
        from_below = (found["a"] < 1) | ("scale" in free)
        edge["loc"] = jnp.where(from_below, low, high - given["scale"])
    if "scale" in free:
        edge["scale"] = high - edge["loc"]
    if shapes := tuple(name for name in free if name in ("a", "b")):
        edge |= _fit_shapes(sample, edge, shapes)
    return {name: jnp.where(at_edge(found), edge[name], found[name]) for name in free}


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    for shape, end in [("a", "loc"), ("b", "loc"), ("b", "scale")]:
        if end in free and known.get(shape, 2) <= 1:
            return f"with {shape} at most 1 the beta's likelihood has no maximum in {end}"
    return None


beta = Family("beta", stats.beta, _draw, _log_density, _fit, _log_tails, obstacle=_obstacle)
