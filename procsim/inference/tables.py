"""Critical values under the null."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from procsim.checks import InputError, Notice, listed, probability, whole_number
from procsim.engine.result import Result
from procsim.engine.simulate import checked_seed, simulate_each
from procsim.engine.stopping import Stopping
from procsim.engine.sweep import point_seed
from procsim.experiments.edf import edf
from procsim.laws._simulated import require_resolved
from procsim.statistics import AnyStatistic, Statistics, resolve

DEFAULT_REPS = 10**6
_COLUMNS = ["statistic", "n", "level", "critical_value", "stderr", "reps"]


def null_table(
    statistics: Statistics,
    n: float | Iterable[float],
    levels: float | Iterable[float] = (0.1, 0.05, 0.01),
    *,
    reps: float | None = None,
    tol: float | None = None,
    seed: int | None = None,
    scaled: bool = True,
    progress: bool = True,
) -> pd.DataFrame:
    """Critical values with their standard errors, for a fully specified continuous null.

    Each n takes `reps` replicates (by default 10⁶) or, with `tol`, as many as give every critical
    value that standard error. n = math.inf gives the exact limit, with stderr and reps 0. Values
    are on the limit's scale (√n·D); `scaled=False` gives the textbook's D. A statistic that
    rejects in both tails gets two rows a level, each at half of it. A test rejects strictly beyond
    the critical value, which matters for a discrete statistic.

    The frame's `attrs` hold the "seed", the "device", and the "symbols" of the statistics.
    """
    chosen = resolve(statistics)
    sizes = listed([x if x == math.inf else whole_number(x, "n") for x in listed(n, "n")], "n")
    levels = [probability(level, "a level") for level in listed(levels, "levels")]
    columns = [column for one in chosen for column in _Column.of(one, levels, scaled)]

    def errors(result: Result) -> list[Any]:
        return [column.simulated(result)[1] for column in columns]

    if reps is None and tol is None:
        reps = DEFAULT_REPS
    stopping = Stopping.checked(reps, tol, None if tol is None else errors)
    seed, finite = checked_seed(seed), [size for size in sizes if size < math.inf]
    if finite:
        require_resolved([column.tails for column in columns], stopping.cap)

    cells: dict[tuple[_Column, float], tuple[Any, Any, int]] = {}
    device = None
    if math.inf in sizes:
        cells |= {(column, math.inf): column.limit() for column in columns if column.has_limit()}
    jobs = [(edf(size, chosen), point_seed(seed, n=size)) for size in finite]
    for size, result in zip(finite, simulate_each(jobs, stopping, 0, progress), strict=True):
        cells |= {(column, size): column.simulated(result) for column in columns}
        device = result.device
    if not cells:
        raise InputError(f"{columns[0].why_no_limit()}; give a finite n")
    if math.inf in sizes:
        for reason in dict.fromkeys(c.why_no_limit() for c in columns if not c.has_limit()):
            warnings.warn(reason, Notice, stacklevel=2)

    rows = [
        (column.name, size, level, value, stderr, cells[column, size][2])
        for column in columns
        for size in sizes
        if (column, size) in cells
        for level, value, stderr in zip(levels, *cells[column, size][:2], strict=True)
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs = {"seed": seed, "device": device, "symbols": {c.name: c.symbol for c in columns}}
    return table


class _Column:
    """The critical values of one statistic in one tail."""

    def __init__(
        self, statistic: AnyStatistic, name: str, verb: str, tails: Sequence[float], scaled: bool
    ) -> None:
        self.statistic, self.name, self.verb, self.tails = statistic, name, verb, np.array(tails)
        self.unscaled = "" if scaled else getattr(statistic, "unscaled", "")
        self.symbol = self.unscaled or statistic.symbol

    @classmethod
    def of(cls, statistic: AnyStatistic, levels: list[float], scaled: bool) -> Iterator["_Column"]:
        verbs = {"lower": "ppf", "upper": "isf"}
        if statistic.tail != "both":
            yield cls(statistic, statistic.name, verbs[statistic.tail], levels, scaled)
            return
        for tail, verb in verbs.items():
            halves = [level / 2 for level in levels]
            yield cls(statistic, f"{statistic.name} ({tail})", verb, halves, scaled)

    def simulated(self, result: Result) -> tuple[Any, Any, int]:
        law = result[self.statistic.name]
        unit = math.sqrt(law.n or 1) if self.unscaled else 1
        values, errors = (getattr(part, self.verb)(self.tails) for part in (law, law.stderr))
        return values / unit, errors / unit, law.reps - law.failed

    def limit(self) -> tuple[Any, Any, int]:
        law = self.statistic.limit
        values = getattr(law, self.verb)(self.tails)
        if hasattr(law, "stderr"):  # a limit that was itself simulated
            return values, getattr(law.stderr, self.verb)(self.tails), law.reps - law.failed
        return values, np.zeros(self.tails.size), 0

    def has_limit(self) -> bool:
        return self.statistic.limit is not None and not self.unscaled

    def why_no_limit(self) -> str:
        reason = f"{self.unscaled} tends to 0" if self.unscaled else self.statistic.no_limit
        return f"{self.statistic.name} has no row for n = inf: {reason}"
