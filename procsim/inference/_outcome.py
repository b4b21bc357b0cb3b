"""What a test gives back."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from procsim.digits import EXACT_DIGITS, plus_minus


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """The result of a test. For many data sets each figure is an array, with an entry for each.

    `statistic` is the number that SciPy reports, such as D itself. `stderr` is the Monte Carlo
    standard error of `pvalue`, and 0 if that is exact. `method` says how it was found.
    """

    statistic: Any
    pvalue: Any
    stderr: Any = 0.0
    params: Mapping[str, Any] = field(default_factory=dict)  # the null's, by SciPy's names
    method: str = "exact"
    _: KW_ONLY
    name: str = ""  # of the statistic, such as "ks_plus"
    symbol: str = ""  # of `statistic`, such as "D⁺"
    n: int | tuple[int, ...] = 0  # the size of the sample, or of each
    null: Any = None  # the frozen SciPy distribution with `params`
    fitted: tuple[str, ...] = ()  # the names in `params` that were estimated
    is_bound: Any = False  # no replicate was as extreme as the data, so `pvalue` is the floor
    reps: int = 0
    failed: int = 0  # replicates, each counted as an exceedance
    seed: int | None = None
    location: Any = None  # the value at which a supremum is reached
    sign: Any = None  # 1 if the (first) ECDF is the higher curve there, and −1 if the lower
    notes: tuple[str, ...] = ()  # sentences for whoever reads the result

    def pvalue_text(self, row: int = 0) -> str:
        """The p-value to the digits that it has, as in "p = 0.0312 ± 0.0006" or "p ≤ 1e-05"."""
        figures = np.broadcast_arrays(np.ravel(self.pvalue), self.stderr, self.is_bound)
        pvalue, stderr, is_bound = (x[row].item() for x in figures)
        if is_bound:
            return f"p ≤ {pvalue:.3g}"
        return f"p = {plus_minus(pvalue, stderr)}" if stderr > 0 else f"p = {pvalue:.5g}"

    def __repr__(self) -> str:
        symbol = self.symbol or self.name
        if np.ndim(self.pvalue):
            small = np.count_nonzero(self.pvalue <= 0.05)
            lines = [f"{symbol} of {len(self.pvalue):,} data sets: {small:,} with p ≤ 0.05"]
        else:
            value = f"= {self.statistic:.{EXACT_DIGITS}g}".replace("= nan", "is undefined")
            lines = [f"{symbol} {value}, {self.pvalue_text()}"]
            if self.fitted and self.null is not None:
                # In full where a large loc would otherwise hide the digits that matter.
                digits = 15 if self._is_far_out() else EXACT_DIGITS
                estimates = (f"{name} = {self.params[name]:.{digits}g}" for name in self.fitted)
                lines.append(f"fitted: {', '.join(estimates)}")
        method = [self.method]
        if self.reps:
            method.append(f"{self.reps:,} replicates")
            if self.failed:
                method.append(f"{self.failed:,} failed and counted as exceedances")
            method.append(f"seed {self.seed}")
        return "\n  ".join([*lines, f"method: {', '.join(method)}", *self.notes])

    def _is_far_out(self) -> bool:
        return bool(abs(self.params.get("loc", 0)) > 1e3 * self.params.get("scale", np.inf))
