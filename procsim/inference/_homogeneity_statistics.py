"""Statistics of k samples, as sums or maxima over the blocks of ties in the pooled sample.

With N observations in all, pooled ECDF H and sizes nᵢ, they are functions of the whole numbers
gᵢ = nᵢN(Fᵢ − H). The same code scores the data and counts in NumPy, and permutes in JAX.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from procsim.checks import InputError
from procsim.laws._moments import Floats


class Block(NamedTuple):
    """The pooled observations from `start` up to `stop`, which are tied.

    `before` and `after` count what each sample holds, a row for each. `sizes` is a column.
    """

    start: Any
    stop: Any
    before: Any
    after: Any
    sizes: Any

    @property
    def gap_before(self) -> Any:
        return self.sizes.sum() * self.before - self.sizes * self.start

    @property
    def gap(self) -> Any:
        return self.sizes.sum() * self.after - self.sizes * self.stop


@dataclass(frozen=True)
class Measure:
    """How far apart samples are. Its totals start at 0, and have a column for each arrangement."""

    name: str
    symbol: str
    term: Callable[[Block], Any]
    is_sum: bool  # of the terms; otherwise their maximum
    report: Callable[[float, Floats], float]  # (score, sizes) → the statistic, which rises with it
    score: Callable[[Any, Any], Any] = lambda totals, sizes: totals[0]  # rises with each total

    def combine(self, totals: Any, term: Any) -> Any:
        return totals + term if self.is_sum else term.__array_namespace__().maximum(totals, term)

    def total(self, blocks: Block) -> Floats:
        """The totals of one arrangement, whose blocks are the columns."""
        terms = self.term(blocks)
        return (terms.sum if self.is_sum else terms.max)(axis=1, keepdims=True)


def _over_samples(values: Any, sizes: Any) -> Any:
    return (values / sizes).sum(axis=0, keepdims=True)


def _pairwise(score: float, sizes: Floats) -> float:
    """Σ nᵢ(Fᵢ − H)² as the root mean square of the Fᵢ − Fⱼ, with weights nᵢnⱼ."""
    pairs = (sizes.sum() ** 2 - (sizes**2).sum()) / 2
    return math.sqrt(score / (sizes.sum() * pairs))


def _both_ways(block: Block) -> Any:
    return block.gap.__array_namespace__().concat([block.gap, -block.gap])


def _ranges(totals: Any, sizes: Any) -> Any:
    return _over_samples((totals[: len(sizes)] + totals[len(sizes) :]) ** 2, sizes)[0]


def _cvm_of_two(block: Block) -> Any:
    """Anderson's U with midranks, times 12N, less a large constant that would cancel."""
    (n, m), (d, e) = block.sizes, block.after - block.before
    first, last = block.gap_before[:1], block.gap[:1]
    area = 4 * (d + e) * (first * first + first * last + last * last)
    return area + (n + m) * (d * d - e * e) * (n * d - m * e)


def _cvm_of_two_report(score: float, sizes: Floats) -> float:
    n, m = sizes.ravel()
    return (score / (n + m) - (n - m) ** 2) / (12 * n * m * (n + m))


def _ad(block: Block) -> Any:
    """Scholz and Stephens's midrank form, their equation 7."""
    total, tied, middle = block.sizes.sum(), block.stop - block.start, block.start + block.stop
    weight = (total - 1) / total**2 * tied / (middle * (2 * total - middle) - total * tied)
    return weight * _over_samples((block.gap_before + block.gap) ** 2, block.sizes)


def _ad_report(score: float, sizes: Floats) -> float:
    """Standardised by the mean and variance that it has without ties, their equation 4."""
    k, total, inverse = len(sizes), sizes.sum(), (1 / sizes).sum()
    if total < 4 or total == k:
        raise InputError("ad needs at least 4 observations in all, and a sample with 2 or more")
    h = (1 / np.arange(1, total)).sum()
    g = (np.cumsum(1 / np.arange(total - 1, 1, -1)) / np.arange(2, total)).sum()
    coefficients = [
        (4 * g - 6) * (k - 1) + (10 - 6 * g) * inverse,
        (2 * g - 4) * k**2 + 8 * h * k + (2 * g - 14 * h - 4) * inverse - 8 * h + 4 * g - 6,
        (6 * h + 2 * g - 2) * k**2 + (4 * h - 4 * g + 6) * k + (2 * h - 6) * inverse + 4 * h,
        (2 * h + 6) * k**2 - 4 * h * k,
    ]
    variance = np.polyval(coefficients, total) / ((total - 1) * (total - 2) * (total - 3))
    return (score - (k - 1)) / math.sqrt(variance)


def _named(*measures: Measure) -> dict[str, Measure]:
    return {measure.name: measure for measure in measures}


OF_MANY = _named(
    Measure("ks", "D", lambda block: _over_samples(block.gap**2, block.sizes), False, _pairwise),
    Measure("kuiper", "V", _both_ways, False, _pairwise, _ranges),
    Measure(
        "cvm",
        "T",
        lambda block: (block.stop - block.start) * _over_samples(block.gap**2, block.sizes),
        True,
        lambda score, sizes: score / sizes.sum() ** 3,
    ),
    Measure("ad", "standardised A²", _ad, True, _ad_report),
)
OF_TWO = OF_MANY | _named(
    Measure("cvm", "T", _cvm_of_two, True, _cvm_of_two_report),
    Measure("ks_plus", "D⁺", lambda block: block.gap[:1], False, lambda g, n: g / n.prod()),
    Measure("ks_minus", "D⁻", lambda block: block.gap[1:], False, lambda g, n: g / n.prod()),
)
