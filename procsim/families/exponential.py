"""The exponential family: P(X > x) = exp(−x)."""

from jax import Array
from scipy import stats

from procsim.families.base import Family, Parameters
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.exponentials()


def _log_density(x: Array) -> Array:
    return -x


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    return {"scale": sample.mean(lambda x: x - given["loc"])}


exponential = Family("exponential", stats.expon, _draw, _log_density, _fit)
