"""A quantile function near one level q, as a table of polynomials: Q(u) − Q(q) in the offset
s = logit(u) − logit(q).

Unlike the fixed cells of `tabulated`, these cover only what a sample can reach, and are halved
where they need it. So Q may have kinks, jumps and far tails that SciPy cannot compute.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev, polynomial
from scipy.special import expit, logit

from procsim.checks import InputError
from procsim.laws._exact import Floats

_CELLS = 512
_NODES = chebyshev.chebpts2(10)  # they include the ends, so no jump hides beside one
_TO_POWERS = np.linalg.inv(polynomial.polyvander(_NODES, _NODES.size - 1))
_TO_LAST_TERMS = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1))[-2:]
_REACH = 36  # standard deviations; a log-concave law has under 1e-15 beyond them
_ROUNDING = 1e-13  # of SciPy's quantiles, some of which come from a root search
_GOAL, _WORST = 1e-13, 1e-6  # relative error times probability: of a cell, and of them all


def quantile_at(dist: Any, q: float, offsets: Any) -> Floats:
    """Q at offsets from q, each from its nearer tail."""
    s = logit(q) + np.asarray(offsets, float)
    with np.errstate(all="ignore"):
        return np.piecewise(
            s, [s <= 0], [lambda s: dist.ppf(expit(s)), lambda s: dist.isf(expit(-s))]
        )


def tabulate_near(dist: Any, q: float, n: int, rank: int, points: Floats) -> Floats:
    """A table for the order statistic of that rank, and for all between it and `points`.

    Each cell has a column: its left end, its width, and its coefficients from the highest down.
    """
    centre = np.log(rank / (n + 1 - rank)) - logit(q)
    deviation = np.sqrt(1 / rank + 1 / (n + 1 - rank))
    ends = np.array([-1, 1]) * (_REACH + np.log(n)) - logit(q)  # of the whole sample
    with np.errstate(all="ignore"):
        needed = np.clip(np.r_[centre, dist.logcdf(points) - dist.logsf(points) - logit(q)], *ends)
    low, high = needed.min(), needed.max()
    truth, below, above = quantile_at(dist, q, [0, centre - deviation, centre + deviation])
    spread = above - below

    def fit(left: Floats, width: Floats) -> Floats:
        """The cells' columns, each with its share of the expected relative error on top."""
        s = left + width * (_NODES[:, None] + 1) / 2
        values = quantile_at(dist, q, s) - truth
        noise = _ROUNDING * (abs(truth) + spread / deviation)
        error = abs(_TO_LAST_TERMS @ values).sum(axis=0) - noise
        relative = np.fmin(np.maximum(error, 0) / (abs(values).min(axis=0) + spread), 1)
        outside = abs(s - s.clip(low, high)) / deviation
        weight = np.minimum(np.exp(-outside), n * expit(-abs(s + logit(q)))).max(axis=0)
        share = relative * weight * width / (deviation + high - low)
        return np.vstack([share, left, width, (_TO_POWERS @ values)[::-1]])

    margins = deviation * np.array([1.5, 4, 12, _REACH])
    edges = np.r_[low - margins, np.clip(0, low - margins[0], high + margins[0]), high + margins]
    edges = np.unique(edges.clip(*ends))
    with np.errstate(all="ignore"):
        cells = fit(edges[:-1], np.diff(edges))
        while count := min((cells[0] > _GOAL).sum(), (_CELLS - cells.shape[1]) // 8):
            worst = np.argsort(cells[0])[-count:]
            left, half = cells[1, worst], cells[2, worst] / 2
            halves = fit(np.r_[left, left + half], np.r_[half, half])
            cells = np.c_[np.delete(cells, worst, axis=1), halves]
    if not (np.spacing(abs(truth)) < _WORST * spread < np.inf and cells[0].sum() < _WORST):
        raise InputError(
            f"SciPy's quantiles of this dist are too rough or too coarse near q = {q} for n = {n:,}"
        )
    table = cells[1:, np.argsort(cells[1])]
    return np.pad(table, [(0, 0), (0, _CELLS - table.shape[1])], mode="edge")


def from_quantile(table: Array, offsets: Array) -> Array:
    """Q − Q(q) at the offsets. Beyond the table it is constant."""

    def read(row: Array, cell: Array) -> Array:
        return row.at[cell].get(mode="promise_in_bounds")

    cell = jnp.zeros(offsets.shape, np.int32)
    for bit in reversed(range(_CELLS.bit_length() - 1)):
        cell = jnp.where(read(table[0], cell + 2**bit) <= offsets, cell + 2**bit, cell)
    left, width, value, *lower = (read(row, cell) for row in table)
    place = jnp.clip(2 * (offsets - left) / width - 1, -1, 1)
    for coefficient in lower:
        value = value * place + coefficient
    return value
