"""The limit of a path: Brownian motion or its bridge, with a change of time and of scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from procsim.laws._exact import Floats


@dataclass(frozen=True, eq=False, repr=False)
class GaussianProcess:
    """The law of scale·B(times), with one element for each point of `grid`.

    B is the Brownian bridge if `pinned`, and otherwise Brownian motion. The times lie in [0, 1].
    """

    name: str
    grid: Floats
    times: Floats
    scale: Floats | float = 1.0
    pinned: bool = True

    def mean(self) -> Floats:
        return np.zeros_like(self.times)

    def var(self) -> Floats:
        return self.std() ** 2

    def std(self) -> Floats:
        return self.scale * np.sqrt(self.times * (1 - self.pinned * self.times))

    def cov(self) -> Floats:
        times, scale = self.times, np.broadcast_to(self.scale, self.times.shape)
        earlier, later = np.minimum.outer(times, times), np.maximum.outer(times, times)
        return np.outer(scale, scale) * earlier * (1 - self.pinned * later)

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Floats:
        """Paths along the last axis, exact at the grid. With no size, one path."""
        knots, slots = np.unique(np.r_[self.times, 1], return_inverse=True)
        shape = (*np.broadcast_shapes(() if size is None else size), knots.size)
        normals = np.random.default_rng(random_state).standard_normal(shape)
        motion = np.cumsum(normals * np.sqrt(np.diff(knots, prepend=0)), axis=-1)
        return self.scale * (motion[..., slots[:-1]] - self.pinned * self.times * motion[..., -1:])

    def __repr__(self) -> str:
        return f"<{self.name} at {self.grid.size:,} point{'s' * (self.grid.size > 1)}>"
