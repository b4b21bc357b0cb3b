"""The uniform family, on [loc, loc + scale]."""

from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    return variates.uniforms()


uniform = Family("uniform", stats.uniform, _draw)
