"""Statistics of the empirical distribution function, on the scale of their limits."""

from collections import Counter
from collections.abc import Iterable

from procsim.checks import InputError, choose, listed
from procsim.statistics.anderson_darling import ad
from procsim.statistics.base import AnyStatistic, Statistic, StreamedStatistic
from procsim.statistics.berk_jones import berk_jones
from procsim.statistics.cramer_von_mises import cvm, watson
from procsim.statistics.higher_criticism import higher_criticism
from procsim.statistics.kolmogorov_smirnov import ks, ks_minus, ks_plus, kuiper
from procsim.statistics.wasserstein import wasserstein

__all__ = ["STATISTICS", "AnyStatistic", "Statistic", "Statistics", "StreamedStatistic", "resolve"]

STATISTICS = {
    statistic.name: statistic
    for statistic in (
        ks,
        ks_plus,
        ks_minus,
        kuiper,
        cvm,
        watson,
        ad,
        berk_jones,
        higher_criticism,
        wasserstein,
    )
}

Statistics = str | AnyStatistic | Iterable[str | AnyStatistic]


def resolve(statistics: Statistics) -> tuple[AnyStatistic, ...]:
    """Statistics from their names, each once. A lone one is a list of one."""
    found = listed(map(_resolve_one, listed(statistics, "statistics")), "statistics")
    name, uses = Counter(statistic.name for statistic in found).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two statistics are named {name!r}; give yours another name=")
    return tuple(found)


def _resolve_one(statistic: object) -> AnyStatistic:
    if isinstance(statistic, AnyStatistic):
        return statistic
    if callable(statistic):
        return Statistic(statistic)
    return choose(statistic, STATISTICS, "statistic")
