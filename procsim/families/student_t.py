"""Student's t family, with df degrees of freedom."""

import math

import jax.numpy as jnp
from jax import Array, lax
from scipy import stats

from procsim.families._irregular import local_maximum, typical_distance
from procsim.families.base import Family, Parameters
from procsim.kernels.elementary import half_turn
from procsim.kernels.incomplete import beta_tails, stirling_error
from procsim.kernels.location import cauchy_location
from procsim.kernels.sample import Sample
from procsim.kernels.tails import symmetric
from procsim.kernels.variates import Variates

_NORMAL_DF = 1e10  # the largest fitted df, which stands for ∞


def _draw(variates: Variates, df: Array) -> Array:
    # Bailey's polar method, with one of the two coordinates: they are not independent.
    radius = jnp.sqrt(df * jnp.expm1(2 / df * variates.exponentials()))
    return radius * half_turn(variates.uniforms())[1]


def _log_constant(df: Array) -> Array:
    """Of the density. By Stirling's formula, since log gammas would cancel at a large df."""
    errors = stirling_error((df + 1) / 2) - stirling_error(df / 2)
    return errors + (df * jnp.log1p(1 / df) - 1 - math.log(2 * math.pi)) / 2


def _log_kernel(x: Array, df: Array) -> Array:
    return -(df + 1) / 2 * jnp.log1p(x * x / df)


def _log_density(x: Array, df: Array) -> Array:
    return _log_constant(df) + _log_kernel(x, df)


def _log_tails(x: Array, df: Array) -> tuple[Array, Array]:
    ratio = x * x / df
    both, _ = beta_tails(1 / (1 + ratio), 1 / (1 + 1 / ratio), df / 2, jnp.full((), 0.5))
    return symmetric(x, both - math.log(2), jnp.log1p(-jnp.exp(both) / 2))


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters | None:
    if "df" in free:
        return _fit_with_df(sample, given, free)
    if free != ("loc",):
        return None  # with the scale free there is one stationary point (Kent and Tyler, 1991)
    start = jnp.full(sample.replicates, given["loc"])
    return {"loc": cauchy_location(sample, given["scale"] * jnp.sqrt(given["df"]), start)}


def _fit_with_df(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    """The higher of the local maxima reached from a heavy tail and from a nearly normal one.

    There is no global one: the likelihood is unbounded as df and the scale go to 0 at any point.
    """
    centres = sample.median(), sample.mean(lambda x: x)
    if "loc" not in free:
        centres = (jnp.broadcast_to(given["loc"], sample.replicates),) * 2
    deviation = jnp.sqrt(sample.mean(lambda x, loc: (x - loc) ** 2, centres[1]))
    starts = {
        "df": jnp.array([2.0, 100.0]),
        "loc": jnp.stack(centres),
        "scale": jnp.stack([1.5 * typical_distance(sample, centres[0]), deviation]),
    }

    def climb_from(start: Parameters) -> tuple[Parameters, Array]:
        found = local_maximum(
            sample,
            given | start,
            free,
            lambda z, at: _log_kernel(z, at["df"]),
            constant=lambda at: _log_constant(at["df"]),
            # In 1/√df the normal limit is an ordinary stationary point.
            shape_at=lambda df, x: 1 / ((lax.rsqrt(df) + x) ** 2 + 1 / _NORMAL_DF),
        )
        kernel = sample.mean(
            lambda x, at: _log_kernel((x - at["loc"]) / at["scale"], at["df"]), found
        )
        height = kernel + _log_constant(found["df"]) - jnp.log(found["scale"])
        return found, jnp.where(jnp.isnan(height), -jnp.inf, height)

    found, height = lax.map(climb_from, {name: starts[name] for name in free})
    return {name: jnp.where(height[0] > height[1], found[name][0], found[name][1]) for name in free}


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    if known.get("df", 1) < 1 and len(free) == 2:
        return "with df known and under 1, loc and scale cannot both be fitted"
    return None


student_t = Family("student_t", stats.t, _draw, _log_density, _fit, _log_tails, obstacle=_obstacle)
