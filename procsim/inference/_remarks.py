"""What the reader of a goodness-of-fit test should be told about the data."""

from typing import Any

import numpy as np

from procsim.laws._moments import Floats


def ties(ordered: Floats) -> str:
    """Empty if there are none."""
    gaps = np.diff(ordered)
    tied = np.flatnonzero((gaps == 0).any(axis=1))
    if not tied.size:
        return ""
    steps = gaps[tied[0]][gaps[tied[0]] > 0]
    example = f", as in resolution={steps.min():.3g}" if steps.size else " with resolution="
    return (
        f"{_which(ordered, tied)} has ties ({steps.size + 1:,} distinct among "
        f"{ordered.shape[1]:,} values), which a continuous null cannot give, so p may be too "
        f"small; if the values are rounded, state the step{example}"
    )


def impossible(ordered: Floats, points: Any, support: tuple[float, float]) -> str:
    rows = np.flatnonzero(points.any(axis=1))
    value = ordered[points][0]
    place = "at an end of" if value in support else "outside"
    return (
        f"the null is impossible: {_which(ordered, rows)} has the value {value:.15g}, {place} "
        f"the support, which runs from {support[0]:.15g} to {support[1]:.15g}"
    )


def infinite(ordered: Floats, points: Any, symbol: str) -> str:
    rows = np.flatnonzero(points.any(axis=1))
    return (
        f"{symbol} is infinite: {_which(ordered, rows)} has the value {ordered[points][0]:.15g}, "
        "with no probability beyond it; if the values are rounded, state the step with resolution="
    )


def no_fit(ordered: Floats, failed: Any, family: str) -> str:
    rows = np.flatnonzero(failed)
    least, *_, largest = ordered[rows[0]]
    cause = "no maximum of the likelihood was found"
    if least == largest:
        cause = f"it is constant, with every value {least:.15g}"
    return f"the {family} family cannot be fitted to {_which(ordered, rows)}: {cause}"


def direction(symbol: str, location: float, sign: int, is_one_sided: bool) -> str:
    side, values = ("above", "smaller") if sign > 0 else ("below", "larger")
    if is_one_sided:
        return (
            f"{symbol} is the farthest that the ECDF lies {side} the null, at x = {location:.12g}; "
            f"a small p is evidence that the values tend to be {values} than the null says"
        )
    return f"{symbol} is reached at x = {location:.12g}, where the ECDF lies {side} the null"


def _which(ordered: Floats, rows: Any) -> str:
    if len(ordered) == 1:
        return "the sample"
    return f"data set {rows[0]}" + f" (the first of {len(rows):,} such)" * (len(rows) > 1)
