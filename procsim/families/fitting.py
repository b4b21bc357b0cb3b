"""Maximum likelihood for a tile of samples at once, with any of the parameters known."""

import math
from collections.abc import Callable, Collection

import jax.numpy as jnp
from jax import Array

from procsim.checks import InputError
from procsim.families.base import Family, Parameters
from procsim.kernels.newton import Expansion, Point, expansion, minimise
from procsim.kernels.sample import Sample


def fit(family: Family, sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    """The global maximiser over the `free` parameters, by name: NaN where it was not found.

    `given` has one number for each of the family's parameters: its known value, or a start. The
    data should be on a scale of about 1, and `require_fit` should have passed.
    """
    if family.fit and (found := family.fit(sample, given, free)):
        return {name: found[name] for name in free}

    def expand(point: Point) -> Expansion:
        def terms(x: Array, point: Point) -> Expansion:
            return expansion(lambda at: -family.log_pdf(x, moved(given, free, at)), point)

        return sample.mean(terms, point)

    return climb(expand, sample, given, free)


def fit_threshold(
    log_density: Callable[[Array], Array], sample: Sample, given: Parameters, free: tuple[str, ...]
) -> Parameters:
    """loc, and perhaps the scale, of a density on x > 0 that falls to 0 there.

    The search is in the log of the gap from loc to the least point, which has no bound.
    """
    least, _ = sample.extremes()
    spread = sample.mean(jnp.subtract, least)

    def at(point: Point, spread: Array) -> tuple[Array, Array]:
        scale = spread * jnp.exp(point[1]) if "scale" in free else given["scale"]
        return scale * jnp.exp(point[0] - 1), scale

    def terms(x: Array, least: Array, spread: Array, point: Point) -> Expansion:
        def loss(point: Point) -> Array:
            gap, scale = at(point, spread)
            return jnp.log(scale) - log_density((x - least + gap) / scale)

        return expansion(loss, point)

    start = [jnp.zeros_like(least)] * len(free)
    gap, scale = at(minimise(lambda point: sample.mean(terms, least, spread, point), start), spread)
    return {"loc": least - gap, "scale": scale}


def unbounded(shape: str) -> str:
    """Why a loc that bounds the support cannot be fitted together with a shape."""
    return (
        f"with loc and {shape} both fitted the likelihood has no maximum: it grows without bound "
        f"as the support's end nears the least point; give loc or {shape} in known"
    )


def climb(
    expand: Callable[[Point], Expansion], sample: Sample, given: Parameters, free: tuple[str, ...]
) -> Parameters:
    """Newton's method, for a likelihood with one stationary point."""
    found = moved(given, free, minimise(expand, [jnp.zeros(sample.replicates)] * len(free)))
    return {name: found[name] for name in free}


def moved(given: Parameters, free: tuple[str, ...], point: Point) -> Parameters:
    """The parameters at coordinates that have no bounds and no units, and are 0 at `given`."""
    return given | {
        name: given[name] + given["scale"] * x if name == "loc" else given[name] * jnp.exp(x)
        for name, x in zip(free, point, strict=True)
    }


def require_fit(family: Family, n: int, given: dict[str, float], free: Collection[str]) -> None:
    """Refuse a likelihood that is not regular, or whose global maximum `fit` cannot promise."""
    for name in free:
        # A step each way, since an end may appear on one side only.
        nearby = (
            given | {name: given[name] + step * (abs(given[name]) or 1)} for step in (-0.01, 0.01)
        )
        ends = [family.scipy.support(**parameters) for parameters in (given, *nearby)]
        if any(end != ends[0] and not math.isnan(end[0]) for end in ends):
            raise InputError(
                f"the support of the {family.name} family moves with its {name}, "
                "so its MLE is not regular and has no sandwich"
            )
    if "df" in free:
        raise InputError("df cannot be estimated: the likelihood need not have a maximum in it")
    least = len(free)
    if family.name in ("cauchy", "student_t") and len(free) == 2:
        if (df := given.get("df", 1)) < 1:
            raise InputError("with df under 1, loc and scale cannot both be estimated")
        least += df == 1
    if n < least:
        raise InputError(f"estimating {' and '.join(free)} needs n of at least {least}, not {n}")
