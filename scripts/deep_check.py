"""Check exact laws at sizes that the tests cannot afford. Exits with 1 if any check fails.

Small n is checked against SciPy's exact KS law, and n = 10⁷ against the limits. Brownian
argmaxes get a tenth of the replicates of a small n. First it reports what float32 costs.
"""

import sys
from collections.abc import Iterator

import click
import jax
import numpy as np
from deep_checks.argmax import argmax_laws
from deep_checks.findings import Check, by_distance, by_score
from scipy import stats

import procsim as ps

SMALL_SIZES = (1, 2, 5, 16, 99)
LARGE_SIZE = 10**7
ROUNDED_SIZES = (16, 1024, 10**6)
LEVELS = np.array([0.999, 0.9, 0.5, 0.1, 0.05, 0.01, 1e-3, 1e-4])
EXACT_MEANS = {"cvm": 1 / 6, "watson": 1 / 12, "ad": 1}  # at every n
FALSE_ALARM = 1e-5  # of each check; there are about 100


def small_samples(reps: float, seed: int) -> Iterator[Check]:
    for n in SMALL_SIZES:
        result = ps.simulate(ps.experiments.edf(n, ["ks", *EXACT_MEANS]), reps, seed=seed + n)
        ks, exact = result["ks"], stats.kstwo(n, scale=n**0.5)
        yield by_distance(f"n = {n}: ks against its exact law", ks, exact)
        for level, x in zip(LEVELS, exact.isf(LEVELS), strict=True):
            stderr = (level * (1 - level) / reps) ** 0.5
            yield by_score(f"n = {n}: ks at level {level:g}", float(ks.sf(x)), level, stderr)
        for name, mean in EXACT_MEANS.items():
            if stderr := result[name].stderr.mean():  # Watson's U² is constant at n = 1
                yield by_score(f"n = {n}: mean of {name}", result[name].mean(), mean, stderr)


def large_samples(reps: float, seed: int) -> Iterator[Check]:
    names = ["ks", "ks_plus", "ks_minus", "kuiper", "cvm", "watson", "ad", "wasserstein"]
    for name, law in ps.simulate(ps.experiments.edf(LARGE_SIZE, names), reps, seed=seed).items():
        yield by_distance(f"n = {LARGE_SIZE:,}: {name} against its limit", law)


def rounding(n: int, reps: float, seed: int) -> str:
    """The float32 stream less float64, which a statistic of one's own brings, on the same bits."""
    names = ["ks", "ks_plus", "cvm", "ad"]
    single, double = (
        ps.simulate(ps.experiments.edf(n, names + extra), reps, seed=seed)
        for extra in ([], [ps.Statistic(lambda u: u[0])])
    )
    errors = {name: single[name].draws - double[name].draws for name in names}
    return "; ".join(
        f"{name} bias {x.mean():.0e} ± {stats.sem(x):.0e}, at most {abs(x).max():.0e}"
        for name, x in errors.items()
    )


@click.command(help=__doc__)
@click.option("--reps", type=float, help="At each small n: by default 1e9, and 1e10 on a GPU.")
@click.option("--large-reps", type=float, help="At n = 10⁷: by default 1e4, and 1e6 on a GPU.")
@click.option("--seed", default=1)
def main(reps: float | None, large_reps: float | None, seed: int) -> None:
    on_cpu = jax.default_backend() == "cpu"
    reps, large_reps = reps or (1e9 if on_cpu else 1e10), large_reps or (1e4 if on_cpu else 1e6)
    for n in ROUNDED_SIZES:
        print(f"     n = {n:,}: {rounding(n, max(2, min(1e6, reps // n)), seed)}", flush=True)
    passes = []
    for checks in (
        small_samples(reps, seed),
        large_samples(large_reps, seed),
        argmax_laws(reps // 10, seed),
    ):
        for what, found, pvalue in checks:
            passes.append(pvalue > FALSE_ALARM)
            print(
                f"{'ok  ' if passes[-1] else 'FAIL'} {what}: {found}, p = {pvalue:.2g}", flush=True
            )
    print(f"{sum(passes)} of {len(passes)} checks passed")
    sys.exit(not all(passes))


if __name__ == "__main__":
    main()
