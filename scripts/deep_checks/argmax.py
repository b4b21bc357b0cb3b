"""`brownian_argmax` against Chernoff's law, the change-point law and the laws of the maxima."""

from collections.abc import Iterator

import numpy as np
from deep_checks.findings import Check, by_distance, by_score

import procsim as ps

A, B = 1.7, 0.4
LEVELS = np.array([0.25, 0.025, 1e-3, 1e-5])


def argmax_laws(reps: float, seed: int) -> Iterator[Check]:
    chernoff = ps.laws.chernoff(scale=(A / B) ** (2 / 3))
    change_point = ps.laws.change_point(scale=(A / B / 2) ** 2)
    # The mean of the max is 3b·E(argmax²) over a parabola, and that of two exponentials' larger.
    cases = {
        "quadratic drift": ("quadratic", reps, chernoff, 3 * B * chernoff.var()),
        "absolute drift": ("absolute", reps, change_point, 3 * A**2 / (4 * B)),
        "own drift −t²": (
            lambda t: -(t**2),
            max(reps // 30, 100),
            chernoff,
            3 * B * chernoff.var(),
        ),
    }
    for name, (drift, count, exact, mean_max) in cases.items():
        result = ps.simulate(ps.experiments.brownian_argmax(A, B, drift), count, seed=seed)
        argmax, top = result["argmax"], result["max"]
        yield by_distance(f"{name}: argmax against its law", argmax, exact)
        yield by_score(f"{name}: its variance", argmax.var(), exact.var(), argmax.stderr.var())
        for level in LEVELS[LEVELS * count >= 100]:
            found, stderr = float(argmax.sf(exact.isf(level))), (level * (1 - level) / count) ** 0.5
            yield by_score(f"{name}: argmax at level {level:g}", found, level, stderr)
        yield by_score(f"{name}: mean of the max", top.mean(), mean_max, top.stderr.mean())
        if top.limit is not None:
            yield by_distance(f"{name}: max against its law", top)
