"""The Poisson family, with mean mu."""

from jax import Array
from scipy import stats

from procsim.families.base import DiscreteFamily, Parameters
from procsim.kernels.count_tails import poisson_log_tails
from procsim.kernels.counts import poisson_log_mass
from procsim.kernels.sample import Sample
from procsim.kernels.variates import Variates


def _draw(variates: Variates, mu: Array) -> Array:
    return variates.poissons(mu)


def _fit(sample: Sample, given: Parameters, free: tuple[str, ...]) -> Parameters:
    return {"mu": sample.mean(lambda x: x - given["loc"])}


poisson = DiscreteFamily("poisson", stats.poisson, _draw, poisson_log_mass, _fit, poisson_log_tails)
