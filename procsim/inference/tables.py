"""Critical values under the null."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from procsim.checks import InputError, Notice, listed, probability, whole_number
from procsim.engine.experiment import NoLimit
from procsim.engine.result import Result
from procsim.engine.simulate import checked_seed, simulate_each
from procsim.engine.stopping import Stopping
from procsim.engine.sweep import point_seed
from procsim.experiments._durbin import cells_for, limit_process
from procsim.experiments._fitted_limit import limit_of, scores_of
from procsim.experiments._null import Null, fitted_null
from procsim.experiments._scores import Scores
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
    family: Any = None,
    known: Mapping[str, float | None] | None = None,
    params: Mapping[str, float] | None = None,
    reps: float | None = None,
    tol: float | None = None,
    seed: int | None = None,
    scaled: bool = True,
    progress: bool = True,
) -> pd.DataFrame:
    """Critical values with their standard errors.

    The null is any fully specified continuous law, or a `family` whose parameters are fitted, apart
    from those in `known`. Where the law depends on a fitted shape, `params` gives its true value.

    Each n takes `reps` replicates (by default 10⁶) or, with `tol`, as many as give every critical
    value that standard error. n = math.inf gives the limit: exact, with stderr and reps 0, except
    that with a fit the suprema and Wasserstein's distance are simulated. Values are on the limit's
    scale (√n·D); `scaled=False` gives the textbook's D. A statistic that rejects in both tails gets
    two rows a level, each at half of it. A test rejects strictly beyond the critical value, which
    matters for a discrete statistic.

    The frame's `attrs` hold the "seed", the "device", the "symbols" of the statistics, the "null"
    with what was fitted, and the replicates that "failed", which the values and `reps` leave out.
    """
    chosen = resolve(statistics)
    sizes = listed([x if x == math.inf else whole_number(x, "n") for x in listed(n, "n")], "n")
    levels = [probability(level, "a level") for level in listed(levels, "levels")]
    columns = [column for one in chosen for column in _Column.of(one, levels, scaled)]

    def errors(result: Result) -> list[Any]:
        return [column.simulated(result).errors for column in columns if column.is_in(result)]

    if family is None and (known or params):
        raise InputError(f"{'known' if known else 'params'} needs a family")
    null = None if family is None else fitted_null(family, known, params)
    if null:
        null.require_shapes()
    if reps is None and tol is None:
        reps = DEFAULT_REPS
    stopping = Stopping.checked(reps, tol, None if tol is None else errors)
    seed = checked_seed(seed)
    experiments = {x: edf(x, chosen, family, known, params=params) for x in sizes if x < math.inf}
    for experiment in experiments.values():
        experiment.no_limits.clear()  # a finite row needs no limit, so no notice either
    limits = {column: column.limit(null) for column in columns} if math.inf in sizes else {}
    if drawn := [c.statistic.name for c, limit in limits.items() if isinstance(limit, Scores)]:
        assert null
        experiments[math.inf] = limit_process(scores_of(null), drawn, cells_for(stopping))
    if experiments:
        require_resolved([column.tails for column in columns], stopping.cap)

    cells = {
        (column, math.inf): column.read(limit)
        for column, limit in limits.items()
        if not isinstance(limit, NoLimit | Scores)
    }
    device = None
    jobs = [(experiment, point_seed(seed, n=size)) for size, experiment in experiments.items()]
    for size, result in zip(experiments, simulate_each(jobs, stopping, 0, progress), strict=True):
        cells |= {(c, size): c.simulated(result) for c in columns if c.is_in(result)}
        device = result.device
    for reason in dict.fromkeys(
        f"{column.statistic.name} has no row for n = inf: {limit.reason}"
        for column, limit in limits.items()
        if isinstance(limit, NoLimit)
    ):
        if not cells:
            raise InputError(f"{reason}; give a finite n")
        warnings.warn(reason, Notice, stacklevel=2)

    lines = [(c.name, x, cells[c, x]) for c in columns for x in sizes if (c, x) in cells]
    rows = [
        (name, size, level, value, stderr, cell.reps)
        for name, size, cell in lines
        for level, value, stderr in zip(levels, cell.values, cell.errors, strict=True)
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs = {
        "seed": seed,
        "device": device,
        "symbols": {column.name: column.symbol for column in columns},
        "null": describe_null(null) if null else None,
        "failed": [
            {"statistic": name, "n": size, "failed": cell.failed}
            for name, size, cell in lines
            if cell.failed
        ],
    }
    return table


def describe_null(null: Null) -> dict[str, Any]:
    """`params` has just the true values that the table depends on."""
    matter = [x for x in null.free if x in null.family.shapes] if null.depends_on_shape else []
    return {
        "family": null.family.name,
        "fitted": list(null.free),
        "known": null.known,
        "params": {name: null.parameters[name] for name in matter},
    }


class _Cell(NamedTuple):
    values: Any
    errors: Any
    reps: int = 0
    failed: int = 0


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

    def is_in(self, result: Result) -> bool:
        return self.statistic.name in result

    def simulated(self, result: Result) -> _Cell:
        law = result[self.statistic.name]
        return self.read(law, math.sqrt(law.n or 1) if self.unscaled else 1)

    def read(self, law: Any, unit: float = 1) -> _Cell:
        values = getattr(law, self.verb)(self.tails) / unit
        if not hasattr(law, "stderr"):
            return _Cell(values, np.zeros(self.tails.size))
        errors = getattr(law.stderr, self.verb)(self.tails) / unit
        return _Cell(values, errors, law.reps - law.failed, law.failed)

    def limit(self, null: Null | None) -> Any:
        if self.unscaled:
            return NoLimit(f"{self.unscaled} tends to 0")
        return limit_of(self.statistic, null)
