"""When a run ends: at a count, or once chosen figures have a chosen standard error."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from procsim.checks import InputError, listed, positive, whole_number
from procsim.engine.result import Result
from procsim.laws._simulated import UnresolvedError

MOST_REPS = 2**53  # counts stay exact in float64
_DEFAULT_CAP = 10**12

Target = str | Iterable[str] | Callable[[Result], Any]


@dataclass(frozen=True)
class Stopping:
    cap: int
    tol: float | None
    target: Target | None

    @classmethod
    def checked(cls, reps: float | None, tol: float | None, target: Target | None) -> "Stopping":
        if tol is None and reps is None:
            raise InputError("give reps, the number of replicates, or tol, a standard error")
        if tol is None and target is not None:
            raise InputError("target says what tol applies to; give tol too")
        cap = _DEFAULT_CAP if reps is None else whole_number(reps, "reps", most=MOST_REPS)
        return cls(cap, None if tol is None else positive(tol, "tol"), target)

    def counts(self) -> Iterator[int]:
        """Where the run may stop. The series is fixed, so that the machine cannot change it."""
        if self.tol is not None:
            series = (m * 10**e for e in itertools.count(2) for m in (10, 15, 20, 30, 40, 50, 70))
            yield from itertools.takewhile(lambda count: count < self.cap, series)
        yield self.cap

    def error(self, result: Result) -> float:
        """The largest standard error among the figures that `tol` applies to."""
        try:
            if callable(self.target):
                errors = self.target(result)
            else:
                names = list(result) if self.target is None else listed(self.target, "target")
                errors = [result[name].stderr.mean() for name in names]
        except UnresolvedError:
            return math.inf
        groups = errors if isinstance(errors, list | tuple) else [errors]
        # No spread so far may mean an event too rare to have been seen.
        return float(np.max([np.max(group) or 1 / result.reps for group in groups]))

    def projected(self, reps: int, error: float) -> int:
        """The count at which an error that falls as 1/√reps would let the run stop."""
        assert self.tol is not None
        needed = reps * (error / self.tol) ** 2 if error < 1e100 * self.tol else reps + 1
        return next((count for count in self.counts() if count >= needed), self.cap)
