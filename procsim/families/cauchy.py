"""The Cauchy family, with density 1/(π(1 + x²))."""

from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.elementary import half_turn
from procsim.kernels.variates import Variates


def _draw(variates: Variates) -> Array:
    cosine, sine = half_turn(variates.uniforms())
    return sine / cosine


cauchy = Family("cauchy", stats.cauchy, _draw)
