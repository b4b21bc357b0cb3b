"""W² = 1/(12n) + Σ(uᵢ − (i − ½)/n)², and Watson's U² = W² − n(ū − ½)²."""

from jax import Array

from procsim import laws
from procsim.kernels.terms import SUM, Term
from procsim.statistics.base import StreamedStatistic

_SQUARES = Term(SUM, lambda point: point.gap * point.gap)
_GAPS = Term(SUM, lambda point: point.gap)


def _w_squared(n: Array, squares: Array) -> Array:
    return squares / n**2 + 1 / (12 * n)


def _u_squared(n: Array, squares: Array, gaps: Array) -> Array:
    # One point has no spread about its mean, and rounding must not give it any.
    return _w_squared(n, (squares - gaps**2 / n) * (n > 1))


cvm = StreamedStatistic(
    name="cvm",
    symbol="W²",
    title="Cramér-von Mises",
    terms=(_SQUARES,),
    finish=_w_squared,
    limit=laws.cramer_von_mises,
)
watson = StreamedStatistic(
    name="watson",
    symbol="U²",
    title="Watson",
    terms=(_SQUARES, _GAPS),
    finish=_u_squared,
    limit=laws.watson,
)
