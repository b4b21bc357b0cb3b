"""What is kept of a block of replicates, in constant memory. Summaries of one layout merge."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from procsim.laws._bins import BINS, Bins
from procsim.laws._counts import Atoms, Counts, Histogram
from procsim.laws._moments import Floats, Frame, Moments

MOST_ATOMS = 4096

# A scalar's slots: the bins, the two infinities, then the listed atoms.
MINUS_INFINITY, PLUS_INFINITY, FIRST_ATOM = BINS, BINS + 1, BINS + 2
SLOTS = FIRST_ATOM + MOST_ATOMS


class Layout(NamedTuple):
    """How one output is summarised. It comes from the first replicates, so from the seed alone."""

    frame: Frame
    bins: Bins | None = None  # None for an array output
    atoms: Floats | None = None  # values with a counter of their own, in order
    looks_discrete: bool = False

    @classmethod
    def from_pilot(cls, pilot: Floats) -> "Layout":
        frame = Frame.from_pilot(pilot)
        if pilot.ndim > 1:
            return cls(frame)
        seen = Atoms.of(pilot[np.isfinite(pilot)])
        looks_discrete = seen.values.size <= MOST_ATOMS
        atoms = seen.values if looks_discrete else _repeated(seen)
        listed = atoms if atoms.size or looks_discrete else None
        return cls(frame, Bins.from_pilot(seen.values), listed, looks_discrete)


@dataclass(frozen=True)
class Tally:
    """The counts of a scalar output."""

    layout: Layout
    slots: NDArray[np.int64]
    lowest: float  # of the values in bins
    highest: float
    strays: Atoms | None  # those same values exactly, for as long as they are few

    def merge(self, other: "Tally") -> "Tally":
        return replace(
            self,
            slots=self.slots + other.slots,
            lowest=min(self.lowest, other.lowest),
            highest=max(self.highest, other.highest),
            strays=merge_strays(self.layout, self.strays, other.strays),
        )

    def counts(self) -> Counts:
        _, bins, listed, _ = self.layout
        assert bins is not None
        values = np.concatenate([[-np.inf, np.inf], () if listed is None else listed])
        counts = self.slots[MINUS_INFINITY:][: values.size]
        exact = Atoms(values[counts > 0], counts[counts > 0])
        atoms = exact.merge(self.strays or Atoms.of(np.empty(0)))
        filled = np.flatnonzero(self.slots[:BINS])
        if self.strays is not None or not filled.size:
            return Counts(atoms)
        lower, upper = np.clip(bins.edges(filled), self.lowest, self.highest)
        return Counts(atoms, Histogram(lower, upper, self.slots[filled]))


@dataclass(frozen=True)
class Summary:
    moments: Moments  # of the replicates that did not fail
    tally: Tally | None  # None for an array output

    def merge(self, other: "Summary") -> "Summary":
        tally = self.tally and other.tally and self.tally.merge(other.tally)
        return Summary(self.moments.merge(other.moments), tally)


def merge_strays(layout: Layout, first: Atoms | None, second: Atoms | None) -> Atoms | None:
    """Both sets of values, or None once they are too many: the same in any order of merging."""
    if first is None or second is None or layout.atoms is None:
        return None
    merged = first.merge(second)
    return merged if merged.values.size + layout.atoms.size <= MOST_ATOMS else None


def _repeated(seen: Atoms) -> Floats:
    """The atoms of a law that also has a continuous part."""
    # Where many values come twice, rounding is the cause, and an atom has to stand out from that.
    least = 8 if np.count_nonzero(seen.counts == 2) >= 8 else 2
    candidates = np.flatnonzero(seen.counts >= least)
    commonest = candidates[np.argsort(-seen.counts[candidates], kind="stable")[:MOST_ATOMS]]
    return seen.values[np.sort(commonest)]
