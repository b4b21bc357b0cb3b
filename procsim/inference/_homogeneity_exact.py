"""Exact permutation p-values, given the ties.

An arrangement is a path through the lattice of the samples' counts. Both methods carry
probabilities along it, not counts, so nothing overflows. They add up only the paths that are
extreme, so a small p-value is right in relative terms.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from procsim.inference._homogeneity_statistics import Block, Measure
from procsim.laws._moments import Floats

SMALLEST = 1e-280  # what underflow loses is far less than this
_NEGLIGIBLE = 1e-305
# Limits of enumeration, which keep it under a second or so.
_MOST_BLOCKS, _MOST_STEPS, _MOST_PATHS = 1000, 10**6, 4 * 10**6


def crossing(n: int, m: int, stops: Floats, low: float, high: float) -> float:
    """The chance that nm(F − G) is at most `low` or at least `high` where some block stops."""
    total, is_stop = n + m, np.zeros(n + m + 1, bool)
    is_stop[stops.astype(int)] = True
    # mass[i] is the chance of holding i of the first sample so far, without having crossed.
    mass, room = np.zeros(n + 2), n - np.arange(n + 2.0)
    mass[0], first, end, crossed = 1, 0, 1, 0.0
    for seen in range(1, total + 1):
        left, band = total - seen + 1, mass[first:end]
        band /= left
        moved = band * room[first:end]
        band *= left - room[first:end]
        mass[first + 1 : end + 1] += moved
        end += 1
        while first < end and (
            mass[first] < _NEGLIGIBLE or (is_stop[seen] and total * first - n * seen <= low)
        ):
            crossed, mass[first], first = crossed + mass[first], 0, first + 1
        while first < end and (
            mass[end - 1] < _NEGLIGIBLE or (is_stop[seen] and total * (end - 1) - n * seen >= high)
        ):
            crossed, mass[end - 1], end = crossed + mass[end - 1], 0, end - 1
        if first == end:
            return 1.0
    # The two chances add to 1, and the smaller has the smaller rounding error.
    return float(crossed if crossed < 0.5 else 1 - mass.sum())


class _Steps(NamedTuple):
    """The ways through one block, in order of their source. Nodes are numbered within a layer."""

    source: Any
    target: Any
    chance: Floats
    term: Floats


def enumerated(measure: Measure, data: Block, threshold: float) -> float | None:
    """The chance of a score at or above the threshold, or None if that is costly to count.

    Paths that meet with equal totals are merged, and a path is settled as soon as the least and
    the most that it can still gain leave it on one side of the threshold.
    """
    if (layers := _lattice(measure, data)) is None:
        return None
    node, mass, totals = np.zeros(1, int), np.ones(1), np.zeros((len(layers[0].term), 1))
    above, below, followed = 0.0, 0.0, 0
    gains = _gains(measure, layers, np.minimum), _gains(measure, layers, np.maximum)
    for steps, least, most in zip(layers, *gains, strict=True):
        ways = np.bincount(steps.source)
        first, ways = (np.cumsum(ways) - ways)[node], ways[node]
        if (followed := followed + int(ways.sum()) * len(totals)) > _MOST_PATHS:
            return None
        path = np.repeat(np.arange(len(node)), ways)
        step = np.arange(len(path)) + (first + ways - np.cumsum(ways))[path]
        node, mass = steps.target[step], mass[path] * steps.chance[step]
        totals = measure.combine(totals[:, path], steps.term[:, step])
        must, may = (
            measure.score(measure.combine(totals, gain[:, node]), data.sizes) >= threshold
            for gain in (least, most)
        )
        above, below = above + mass[must].sum(), below + mass[~may].sum()
        if not (is_open := may & ~must).any():
            break
        states, place = _distinct(np.vstack([node, totals])[:, is_open])
        node, totals, mass = states[0].astype(int), states[1:], np.bincount(place, mass[is_open])
    return float(above / (above + below))


def _lattice(measure: Measure, data: Block) -> list[_Steps] | None:
    k, sizes = len(data.sizes), data.sizes
    if len(data.stop) > _MOST_BLOCKS:
        return None
    layers, nodes, tried = [], np.zeros((k, 1)), 0
    for start, stop in zip(data.start, data.stop, strict=True):
        tied = int(stop - start)
        if (tried := tried + nodes.size * math.comb(tied + k - 1, k - 1)) > _MOST_STEPS:
            return None
        shares = _compositions(tied, k)
        source, share = np.nonzero((nodes[..., None] + shares[:, None] <= sizes[..., None]).all(0))
        before, taken = nodes[:, source], shares[:, share]
        log_ways = _log_choose(sizes - before, taken).sum(axis=0)
        chance = np.exp(log_ways - _log_choose(sizes.sum() - start, tied))
        nodes, target = _distinct(before + taken)
        term = measure.term(Block(start, stop, before, before + taken, sizes))
        layers.append(_Steps(source, target, chance, term))
    return layers


def _gains(measure: Measure, layers: list[_Steps], best: np.ufunc) -> list[Floats]:
    """For the nodes after each block: the least or the most totals of the blocks to come."""
    gains = [np.zeros((len(layers[0].term), 1))]
    for steps in layers[:0:-1]:
        onward = measure.combine(gains[-1][:, steps.target], steps.term)
        firsts = np.flatnonzero(np.diff(steps.source, prepend=-1))
        gains.append(best.reduceat(onward, firsts, axis=1))
    return gains[::-1]


def _compositions(count: int, parts: int) -> Floats:
    """Every way to split a count, a column for each."""
    bars = np.array([*itertools.combinations(range(count + parts - 1), parts - 1)], float).T
    return np.diff(bars, axis=0, prepend=-1, append=count + parts - 1) - 1


def _log_choose(n: Any, k: Any) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _distinct(columns: Floats) -> tuple[Floats, Any]:
    """As `np.unique(columns, axis=1, return_inverse=True)`, which is several times slower."""
    order = np.lexsort(columns)
    ordered, place = columns[:, order], np.empty(len(order), int)
    is_new = np.r_[True, np.diff(ordered).any(axis=0)]
    place[order] = np.cumsum(is_new) - 1
    return ordered[:, is_new], place
