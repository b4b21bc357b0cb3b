"""Fits for likelihoods that are unbounded somewhere, or greatest at an edge."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim.families.base import Parameters
from procsim.families.fitting import moved
from procsim.kernels.logarithm import log1p_less_line
from procsim.kernels.newton import Expansion, Point, expansion, minimise
from procsim.kernels.sample import Sample


def local_maximum(
    sample: Sample,
    start: Parameters,
    free: tuple[str, ...],
    log_density: Callable[[Array, Parameters], Array],
    *,
    constant: Callable[[Parameters], Array] | None = None,
    shape_at: Callable[[Array, Array], Array] | None = None,
    stops: Callable[[Parameters], Array] | None = None,
) -> Parameters:
    """All the parameters at the maximum uphill from `start`, which may differ by replicate.

    The standard member's log density is `log_density` plus `constant`, and is not finite outside
    the support. `shape_at(start, x)` gives a shape other coordinates than its log. The climb ends
    early where `stops` holds.
    """
    start = {name: jnp.broadcast_to(x, sample.replicates) for name, x in start.items()}

    def at(start: Parameters, point: Point) -> Parameters:
        shapes = [pair for pair in zip(free, point, strict=True) if pair[0] not in ("loc", "scale")]
        own = {name: shape_at(start[name], x) for name, x in shapes if shape_at}
        return moved(start, free, point) | own

    def terms(x: Array, start: Parameters, point: Point) -> Expansion:
        def loss(point: Point) -> Array:
            member = at(start, point)
            return -log_density((x - member["loc"]) / member["scale"], member)

        return expansion(loss, point)

    def rest(point: Point) -> Array:
        member = at(start, point)
        return jnp.log(member["scale"]) - (constant(member) if constant else 0)

    def expand(point: Point) -> Expansion:
        parts = sample.mean(terms, start, point), expansion(rest, point)
        value, gradient, hessian = jax.tree.map(jnp.add, *parts)
        if stops:
            gradient = [jnp.where(stops(at(start, point)), 0, slope) for slope in gradient]
        return value, gradient, hessian

    return at(start, minimise(expand, [jnp.zeros(sample.replicates)] * len(free)))


def outer_ends(sample: Sample) -> tuple[Array, Array]:
    """Each extreme, moved out by its gap to the next distinct point (Robson and Whitlock).

    Where the likelihood would put an end of the support on a point, whose F would be 0 or 1, this
    is as near to the truth, and leaves every statistic finite.
    """

    def inner(x: Array, least: Array, greatest: Array) -> tuple[Array, Array]:
        return jnp.where(x > least, x, np.inf), jnp.where(x < greatest, x, -np.inf)

    least, greatest = sample.extremes()
    second, last_but_one = sample.reduce(inner, [jnp.minimum, jnp.maximum], least, greatest)
    return least - (second - least), greatest + (greatest - last_but_one)


def typical_distance(sample: Sample, centre: Array) -> Array:
    """The geometric mean of the distances that are not 0: a scale that no heavy tail upsets."""

    def terms(x: Array, centre: Array) -> tuple[Array, Array]:
        return jnp.where(x == centre, 0, jnp.log(abs(x - centre))), (x != centre).astype(float)

    mean_log, share = sample.mean(terms, jnp.broadcast_to(centre, sample.replicates))
    return jnp.exp(mean_log / share)


def log_gap(sample: Sample, term: Callable[..., Array], *arguments: Array) -> tuple[Array, Array]:
    """The mean m of a positive term, and log m − mean(log term), with all its digits."""

    def shortfall(x: Array, mean: Array, *arguments: Array) -> Array:
        y = term(x, *arguments)
        return jnp.where(y > 0, -log1p_less_line((y - mean) / mean, y / mean), np.nan)

    mean = sample.mean(term, *arguments)
    return mean, sample.mean(shortfall, mean, *arguments)
