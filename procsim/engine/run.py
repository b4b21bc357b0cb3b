"""One experiment under one seed, extended block by block on all cores."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import jax
import numpy as np

from procsim.engine.compiling import our_settings
from procsim.engine.reduction import Accumulator, Reducer
from procsim.engine.result import Result
from procsim.engine.sampler import Sampler
from procsim.laws._moments import Floats
from procsim.laws._simulated import SimulatedLaw
from procsim.laws._summary import Layout, Summary

_SCALAR_DRAWS = 10**6
_ARRAY_VALUES = 2**22  # kept of an array output, in all
_FEWEST_DRAWS = 16
_PILOT = 2**16


class Block(NamedTuple):
    """All that a range of replicates leaves: a pure function of experiment, seed and range."""

    replicates: range
    draws: dict[str, list[Floats]]
    summaries: dict[str, Summary]


class Run:
    """The first replicates, the head, are kept whole. A run that ends there needs no bins.

    A longer one lays out its summaries from a pilot, the start of the head, and reduces on the
    device.
    """

    def __init__(self, sampler: Sampler, draws: int | None) -> None:
        self.sampler, self.reps = sampler, 0
        self._outputs = sampler.experiment.outputs
        usual = {
            name: _usual_draws(shape) for name, shape in sampler.experiment.outline.shapes.items()
        }
        self._head = min(usual.values())
        self._shown = usual if draws is None else dict.fromkeys(usual, draws)
        self._kept = {name: max(shown, self._head) for name, shown in self._shown.items()}
        self._draws: dict[str, list[Floats]] = {name: [] for name in usual}
        self._reducers: dict[str, Reducer] = {}
        self._summaries: dict[str, Summary] = {}

    def extend(self, reps: int, report: Callable[[int], None]) -> None:
        """Go on to `reps` replicates in all, reporting the size of each block as it ends."""
        if reps > min(self._kept.values()) and not self._reducers:
            pilot = min(self._head, _PILOT)
            self._advance(max(self.reps, pilot), report)
            # A pilot that is all failures, or all one value, says nothing of the law's scale.
            if not all(_varies(self._joined(name)[:pilot]) for name in self._outputs):
                pilot = self._head
                self._advance(max(self.reps, pilot), report)
            self._summarise_draws(pilot)
        self._advance(reps, report)

    def result(self) -> Result:
        laws = {}
        for name, output in self._outputs.items():
            kept, shown = self._joined(name), self._shown[name]
            draws = kept if shown >= len(kept) else kept[:shown].copy()
            source = kept if len(kept) == self.reps else self._summaries[name]
            laws[name] = SimulatedLaw(output, self.reps, draws, source)
        sampler = self.sampler
        return Result(
            laws, self.reps, sampler.seed, sampler.experiment.name, describe(sampler.device)
        )

    def _advance(self, reps: int, report: Callable[[int], None]) -> None:
        for block in self._blocks(range(self.reps, reps)):
            for name, draws in block.draws.items():
                self._draws[name] += draws
            for name, summary in block.summaries.items():
                self._summaries[name] = self._summaries[name].merge(summary)
            self.reps = block.replicates.stop
            report(len(block.replicates))

    def _blocks(self, replicates: range) -> Iterator[Block]:
        """Blocks in order, so that sums round the same way each time, with few in flight."""
        workers = count_workers(self.sampler.device)
        pool, waiting = ThreadPoolExecutor(workers), deque[Future[Block]]()
        try:
            for block in self.sampler.blocks(replicates, workers):
                waiting.append(
                    pool.submit(run_block, self.sampler, self._reducers, self._kept, block)
                )
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _summarise_draws(self, pilot: int) -> None:
        capacity = self.sampler.capacity
        for name in self._outputs:
            draws = self._joined(name)
            layout = Layout.from_pilot(draws[:pilot])
            self._reducers[name] = Reducer(layout, capacity, self.sampler.device)
            with our_settings():
                accumulator = Accumulator(self._reducers[name])
                for first in range(0, len(draws), capacity):
                    rows = draws[first : first + capacity]
                    padded = np.zeros((capacity, *rows.shape[1:]))
                    padded[: len(rows)] = rows
                    accumulator.add(padded, range(len(rows)))
                self._summaries[name] = accumulator.summary()

    def _joined(self, name: str) -> Floats:
        if len(self._draws[name]) > 1:
            self._draws[name] = [np.concatenate(self._draws[name])]
        self._draws[name][0].flags.writeable = False  # the law's figures are read from it
        return self._draws[name][0]


def run_block(
    sampler: Sampler, reducers: Mapping[str, Reducer], kept: Mapping[str, int], replicates: range
) -> Block:
    """Simulate a range. Keep each output's draws below its index in `kept`, and reduce them all."""
    draws: dict[str, list[Floats]] = {name: [] for name in kept}
    with our_settings():
        accumulators = {name: Accumulator(reducer) for name, reducer in reducers.items()}
        for first, rows, values in sampler.chunks(replicates):
            for name, accumulator in accumulators.items():
                accumulator.add(values[name], rows)
            for name, stop in kept.items():
                if wanted := range(rows.start, min(rows.stop, stop - first)):
                    draws[name].append(np.asarray(values[name])[wanted.start : wanted.stop].copy())
        return Block(replicates, draws, {name: one.summary() for name, one in accumulators.items()})


def count_workers(device: jax.Device) -> int:
    if device.platform != "cpu":
        return 2  # one feeds the card while the other fetches a summary
    has_affinity = hasattr(os, "sched_getaffinity")  # a job on a cluster may own few of the cores
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def describe(device: jax.Device) -> str:
    if device.platform != "cpu":
        return str(device.device_kind)
    cores = count_workers(device)
    return f"CPU, {cores} core{'s' * (cores > 1)}"


def _varies(draws: Floats) -> bool:
    finite = draws[np.isfinite(draws)]
    return bool(np.any(finite != finite[:1]))


def _usual_draws(shape: tuple[int, ...]) -> int:
    return max(min(_SCALAR_DRAWS, _ARRAY_VALUES // math.prod(shape)), _FEWEST_DRAWS)
