"""The normal family, with mean loc and standard deviation scale."""

from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.normals()


normal = Family("normal", stats.norm, _draw)
