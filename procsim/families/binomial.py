"""The binomial family: the successes in n trials, each with probability p. n is never fitted."""

from jax import Array
from scipy import stats

from procsim.families.base import DiscreteFamily, Parameters, loc_obstacle
from procsim.kernels.count_tails import binomial_log_mass, binomial_log_tails
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates, n: Array, p: Array) -> Array:
    return variates.binomials(n, p)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    return {"p": sample.mean(lambda x: x - given["loc"]) / given["n"]}


def _obstacle(known: dict[str, float], free: tuple[str, ...]) -> str | None:
    if "n" in free:
        return "the binomial's number of trials cannot be fitted; give it, as in known={'n': 10}"
    return loc_obstacle(known, free)


binomial = DiscreteFamily(
    "binomial", stats.binom, _draw, binomial_log_mass, _fit, binomial_log_tails, obstacle=_obstacle
)
