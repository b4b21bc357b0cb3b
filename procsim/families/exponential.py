"""The exponential family: P(X > x) = exp(−x)."""

from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.exponentials()


exponential = Family("exponential", stats.expon, _draw)
