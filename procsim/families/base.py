"""What a family is, and what a member of one is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from jax import Array


@dataclass(frozen=True)
class Family:
    """The laws of loc + scale·X, where X is the standard member for some shapes.

    A family is hashable, so it can be part of a kernel, and holds no parameter, so those can be
    traced. Its functions describe X, and take the shapes last, in SciPy's order.
    """

    name: str
    scipy: Any = field(compare=False)  # the same family in SciPy, for all that the host computes
    draw: Callable[..., Array]  # (variates, *shapes) → independent pairs of X

    @property
    def shapes(self) -> tuple[str, ...]:
        return shape_names(self.scipy)


@dataclass(frozen=True)
class Member:
    """A family with all its parameters."""

    family: Family
    shapes: tuple[float, ...]
    loc: float
    scale: float

    @property
    def standard(self) -> Any:
        """The frozen SciPy distribution with these shapes, loc 0 and scale 1."""
        return self.family.scipy(*self.shapes)


def shape_names(scipy_family: Any) -> tuple[str, ...]:
    return tuple((scipy_family.shapes or "").replace(",", " ").split())
