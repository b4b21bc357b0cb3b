"""Student's t family, with df degrees of freedom."""

import jax.numpy as jnp
from jax import Array
from scipy import stats

from procsim.families.base import Family
from procsim.kernels.elementary import half_turn
from procsim.kernels.variates import Variates


def _draw(variates: Variates, df: Array) -> Array:
    # Bailey's polar method, with one of the two coordinates: they are not independent.
    radius = jnp.sqrt(df * jnp.expm1(2 / df * variates.exponentials()))
    return radius * half_turn(variates.uniforms())[1]


student_t = Family("student_t", stats.t, _draw)
