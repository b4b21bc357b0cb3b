"""Run experiments."""

import math
import secrets
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from procsim.checks import InputError, Notice, whole_number
from procsim.engine.experiment import Experiment
from procsim.engine.progress import Progress
from procsim.engine.result import Result
from procsim.engine.run import Run
from procsim.engine.sampler import Sampler
from procsim.engine.stopping import Stopping, Target


def simulate(
    experiment: Experiment,
    reps: float | None = None,
    *,
    seed: int | None = None,
    tol: float | None = None,
    target: Target | None = None,
    draws: int | None = None,
    progress: bool = True,
) -> Result:
    """Simulate `reps` replicates, and give the law of each output.

    With `tol`, `reps` is a cap, and the run stops once `target` has that standard error. A target
    is the names of outputs, for their means (by default all), or a function from the result so far
    to standard errors, such as `lambda result: result["ks"].stderr.isf(0.05)`.

    `draws` is how many replicates to keep in order: by default 10⁶ of a scalar, and 2²² values of
    an array. Without a seed a fresh one is drawn, and recorded in the result.
    """
    jobs = [(experiment, checked_seed(seed))]
    (result,) = simulate_each(jobs, Stopping.checked(reps, tol, target), draws, progress)
    return result


def simulate_each(
    jobs: Sequence[tuple[Any, int]], stopping: Stopping, draws: int | None, progress: bool
) -> Iterator[Result]:
    """The results of experiments with their seeds, one at a time, under one progress bar."""
    draws = None if draws is None else whole_number(draws, "draws", least=0)
    samplers = [Sampler(_checked(experiment), seed) for experiment, seed in jobs]
    for sampler in samplers:
        if isinstance(stopping.target, list):
            sampler.experiment.require_outputs(stopping.target)
    reasons = (item for sampler in samplers for item in sampler.experiment.no_limits.items())
    for name, reason in dict.fromkeys(reasons):
        warnings.warn(f"{name!r} has no limit: {reason}", Notice, stacklevel=3)
    work = [sampler.work for sampler in samplers]
    with closing(Progress(work, next(stopping.counts()), progress)) as bar:
        for index, sampler in enumerate(samplers):
            sampler.compile()
            bar.begin(index, sampler.experiment.n)
            result = _run_to_end(Run(sampler, draws), stopping, bar)
            for name, law in result.items():
                if law.failed:
                    _notify(
                        sampler, f"{law.failed:,} of {law.reps:,} replicates of {name!r} failed"
                    )
            yield result


@contextmanager
def compiling_meanwhile(experiment: Experiment) -> Iterator[None]:
    """Compile on another core while the body runs. A later simulation finds the result."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(Sampler(experiment, 0).compile)
        yield


def checked_seed(seed: int | None) -> int:
    """A fresh seed has 53 bits, so that JSON and spreadsheets keep all of it."""
    return secrets.randbits(53) if seed is None else whole_number(seed, "seed", least=0)


def _run_to_end(run: Run, stopping: Stopping, bar: Progress) -> Result:
    for count in stopping.counts():
        run.extend(count, bar.advance)
        result = run.result()
        if stopping.tol is None:
            return result
        errors = stopping.errors(result)
        if stopping.is_met(errors, count) or any(map(math.isnan, errors)):
            break
        bar.expect(stopping.projected(count, max(errors)))
    if any(map(math.isnan, errors)):
        _notify(run.sampler, "tol cannot be met: a target has no finite value, so it has no error")
    elif stopping.tol is not None and max(errors) > stopping.tol:
        message = f"tol was not met in {count:,} replicates; the error is {max(errors):.2g}"
        _notify(run.sampler, message)
    elif 0 in errors and not callable(stopping.target):
        message = f"an output was constant in {count:,} replicates; a rarer event would be missed"
        _notify(run.sampler, message)
    return result


def _notify(sampler: Sampler, message: str) -> None:
    n = sampler.experiment.n
    warnings.warn(message + ("" if n is None else f" (n = {n:,})"), Notice, stacklevel=4)


def _checked(experiment: Any) -> Experiment:
    if isinstance(experiment, Experiment):
        return experiment
    hint = "; call a built-in with its arguments, or wrap your function in Experiment"
    raise InputError(f"expected an Experiment, not {experiment!r}{hint * callable(experiment)}")
