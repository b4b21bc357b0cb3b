"""Maximum likelihood for a tile of samples at once, with any of the parameters known."""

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
    low, high = family.scipy.support(*(given[name] for name in family.shapes))
    if high < jnp.inf or ("loc" in free and low > -jnp.inf):
        raise InputError(
            f"the support of the {family.name} family moves with its "
            f"{'loc' if 'loc' in free else 'scale'}, so its MLE is not regular and has no sandwich"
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
