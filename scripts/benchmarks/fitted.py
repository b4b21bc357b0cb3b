"""Null laws with fitted parameters: Anderson-Darling at n = 100, refitted in every replicate."""

import functools
from typing import Any

from benchmarks.harness import Case, Peer, simulation

N = 100


def goodness_of_fit(name: str, shapes: dict[str, float], reps: int) -> None:
    from scipy import stats

    family = getattr(stats, name)
    known = {"loc": 0} if shapes else {}
    data = family(**shapes).rvs(N, random_state=1)
    stats.goodness_of_fit(family, data, known_params=known, statistic="ad", n_mc_samples=reps)


def _case(family: str, scipy_name: str, target: float, **shapes: Any) -> Case:
    run = simulation("edf", n=N, statistics="ad", family=family, params=shapes)
    work = functools.partial(goodness_of_fit, scipy_name, shapes)
    peer = Peer("scipy.stats.goodness_of_fit", [work], target)
    return Case(f"edf: ad with a fitted {family}, n = {N}", run, N, [peer])


CASES = [
    _case("normal", "norm", 10),
    _case("gamma", "gamma", 20, a=2),
    _case("gumbel", "gumbel_r", 100),
    _case("logistic", "logistic", 100),
    _case("weibull", "weibull_min", 500, c=2),
    _case("cauchy", "cauchy", 500),
]
