"""Histogram bins that cover the whole float64 line, placed by a pilot sample.

A value belongs to the nearest of a few anchors, and its bin is read from the bits of its distance
to that anchor. Bins therefore shrink geometrically towards an anchor and grow away from it, which
suits a narrow peak far from zero, a pole at the edge of the support and a heavy tail alike.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ANCHORS = 6
_OCTAVE_BITS = 9  # 512 bins an octave near an anchor's scale
# Level j holds the next 2ʲ⁺¹ octaves above or below the scale, all levels in equally many bins.
_LEVEL_BITS = _OCTAVE_BITS + 1
_LEVELS = 9
_HALF_SIDE = _LEVELS << _LEVEL_BITS
_SIDE = 2 * _HALF_SIDE
_STEP_SHIFT, _LEVEL_SHIFT = 52 - _OCTAVE_BITS, 23 - _LEVEL_BITS
_FIRST_LEVEL = int(np.float32(1 << _LEVEL_BITS).view(np.int32))

BINS = _ANCHORS * 2 * _SIDE


class Bins(NamedTuple):
    anchors: NDArray[np.float64]  # in order
    scales: NDArray[np.float64]  # a typical distance from each anchor
    borders: NDArray[np.float64]  # where each anchor takes over from the one before

    @classmethod
    def from_pilot(cls, distinct: NDArray[np.float64]) -> "Bins":
        """Bins for a law, from some of its finite values in order."""
        anchors = _choose_anchors(distinct) if distinct.size else np.zeros(_ANCHORS)
        borders = anchors[:-1] / 2 + anchors[1:] / 2
        members = np.split(distinct, np.searchsorted(distinct, borders))
        distances = [
            abs(x[x != anchor] - anchor) for anchor, x in zip(anchors, members, strict=True)
        ]
        scales = [np.median(distance) if distance.size else 1.0 for distance in distances]
        return cls(anchors, np.array(scales), borders)

    def locate(self, values: Any) -> Any:
        """The bin of each finite value, for NumPy or JAX arrays. It never falls as values rise."""
        xp = values.__array_namespace__()
        owner, anchor, scale = xp.int32(0), self.anchors[0], self.scales[0]
        for j in range(1, _ANCHORS):
            beyond = values >= self.borders[j - 1]
            owner = xp.where(beyond, xp.int32(j), owner)
            anchor = xp.where(beyond, self.anchors[j], anchor)
            scale = xp.where(beyond, self.scales[j], scale)
        # A float's bits are a piecewise linear logarithm. Take it twice.
        distance = xp.abs(values - anchor)
        steps = ((distance.view(np.int64) - scale.view(np.int64)) >> _STEP_SHIFT).astype(np.int32)
        magnitude = (_mirror(steps, steps < 0, xp) + (1 << _LEVEL_BITS)).astype(np.float32)
        code = xp.minimum((magnitude.view(np.int32) - _FIRST_LEVEL) >> _LEVEL_SHIFT, _HALF_SIDE - 1)
        outward = _HALF_SIDE + _mirror(code, steps < 0, xp)
        return (2 * owner + 1) * _SIDE + _mirror(outward, values < anchor, xp)

    def edges(self, index: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lower and upper edges of bins."""
        owner, offset = np.divmod(index, 2 * _SIDE)
        borders = np.concatenate([[-np.inf], self.borders, [np.inf]])

        def edge(offset: NDArray[np.intp]) -> NDArray[np.float64]:
            outward = abs(offset - _SIDE)
            code = (abs(outward - _HALF_SIDE) << _LEVEL_SHIFT) + _FIRST_LEVEL
            magnitude = code.astype(np.int32).view(np.float32).astype(np.int64) - (1 << _LEVEL_BITS)
            steps = np.sign(outward - _HALF_SIDE) * magnitude
            bits = self.scales[owner].view(np.int64)
            steps = np.clip(steps << _STEP_SHIFT, -bits, np.array(np.inf).view(np.int64) - bits)
            inside = (bits + steps).view(np.float64)
            distance = np.select([outward == 0, outward == _SIDE], [0, np.inf], inside)
            place = self.anchors[owner] + np.copysign(distance, offset - _SIDE)
            return np.clip(place, borders[owner], borders[owner + 1])

        return edge(offset), edge(offset + 1)


def _mirror(count: Any, flipped: Any, xp: Any) -> Any:
    return xp.where(flipped, -1 - count, count)


def _choose_anchors(distinct: NDArray[np.float64]) -> NDArray[np.float64]:
    # Poles lie at 0 or at an end of the support, which is often a whole number just past the pilot.
    spread = distinct[3 * distinct.size // 4] - distinct[distinct.size // 4]
    ends = distinct[[0, -1]]
    anchors = [0.0, *np.where(abs(ends.round() - ends) < 1e-3 * spread, ends.round(), ends)]
    # The rest go, one by one, where a bin would hold the most: density times distance.
    probes = distinct[:: 1 + distinct.size // 512]
    spacings = np.gradient(probes) if probes.size > 1 else np.ones(1)
    while len(set(anchors)) < _ANCHORS:
        distances = abs(probes[:, None] - anchors).min(axis=1)
        if not distances.any():
            break
        with np.errstate(divide="ignore"):
            anchors.append(probes[np.argmax(np.log(distances) - np.log(spacings))])
    chosen = np.unique(anchors)
    return np.pad(chosen, (0, _ANCHORS - chosen.size), mode="edge")
