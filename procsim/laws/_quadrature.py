"""Expectations under a continuous law, to about 13 digits, of functions that may jump or kink.

The variable is t = ±log(1/2p), for the tail probability p on either side of the median. Panels of
Clenshaw and Curtis's rule are split until they are smooth or negligible. The rule includes its
ends, so no jump can hide between two panels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from procsim.laws._exact import Floats

_DEGREE, _PIECES, _ROUNDS, _MOST_PANELS = 16, 8, 17, 256
_REACH = 128  # in t: a tail probability of 1e-56
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_WEIGHTS = chebyshev.chebval(1, chebyshev.chebint(_TO_SERIES, lbnd=-1))


@np.errstate(all="ignore")
def expectation(function: Callable[[Floats], Floats], law: Any, tolerance: float = 1e-15) -> Floats:
    """E function(X), where `function` gives a row for each x, and `law` has ppf and isf.

    An element whose absolute value has no finite expectation is infinite or NaN. The tolerance is
    that of a panel, relative to E |function(X)|.
    """

    def integrand(left: Floats, width: float) -> Floats:
        t = (left[:, None] + width * (_NODES + 1) / 2).ravel()
        values = np.moveaxis(function(_place(law, t)), 0, -1) * np.exp(-abs(t)) * (width / 4)
        return values.reshape(*values.shape[:-1], left.size, -1)

    left, width = np.arange(-_reach(law, -1), _reach(law, 1), dtype=float), 1.0
    values = integrand(left, width)
    sizes, areas = abs(values) @ _WEIGHTS, values @ _WEIGHTS
    allowed = tolerance * sizes.sum(axis=-1, keepdims=True)
    total = 0
    for end, inner in (0, 1), (-1, -2):
        # Further out, a power tail's panels form a geometric series.
        ratio = sizes[..., end] / sizes[..., inner]
        beyond = np.where(ratio < 1 - 1e-6, areas[..., end] * ratio / (1 - ratio), np.inf)
        total = total + np.where(sizes[..., end] <= allowed[..., 0], 0, beyond)
    for _ in range(_ROUNDS):
        errors = abs(values @ _TO_SERIES[-3:].T).max(axis=-1)
        rough = (errors > allowed).reshape(-1, left.size).any(axis=0)
        if not 0 < rough.sum() <= _MOST_PANELS:  # so many are the function's own rounding
            break
        total = total + (values[..., ~rough, :] @ _WEIGHTS).sum(axis=-1)
        width /= _PIECES
        left = (left[rough, None] + width * np.arange(_PIECES)).ravel()
        values = integrand(left, width)
    return total + (values @ _WEIGHTS).sum(axis=-1)


def _place(law: Any, t: Floats) -> Floats:
    tail, x = np.exp(-abs(t)) / 2, np.empty_like(t)
    x[t < 0], x[t >= 0] = law.ppf(tail[t < 0]), law.isf(tail[t >= 0])
    return x


def _reach(law: Any, side: int) -> int:
    """How far t can go before x rounds to the end of its support, or x² leaves the floats."""
    x = _place(law, side * np.arange(1.0, _REACH + 1))
    usable = (abs(x - law.support()[side > 0]) > 1e-150) & (abs(x) < 1e150)
    return max(2, int(np.cumprod(usable).sum()))
