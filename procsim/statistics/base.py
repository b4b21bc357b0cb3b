"""The two kinds of statistic: built from running totals, or a user's function of the sample."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import jax.numpy as jnp
from jax import Array

from procsim.checks import InputError, choose
from procsim.kernels.terms import Point, Term

_TAILS = {"upper": "upper", "lower": "lower", "both": "both", "two_sided": "both"}


@dataclass(frozen=True)
class Statistic:
    """A test statistic: a JAX function of the ordered F(xᵢ), which returns one number.

    `limit` is its limit law under the null, if known. `tail` says where the test rejects: "upper",
    "lower" or "both".
    """

    function: Callable[[Array], Array]
    name: str = ""
    _: KW_ONLY
    limit: Any = None
    tail: str = "upper"

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"a Statistic takes a function of the sample, not {self.function!r}")
        name = self.name or getattr(self.function, "__name__", "statistic").strip("<>")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "tail", choose(self.tail, _TAILS, "tail"))

    def __call__(self, ordered: Array) -> Array:
        return self.function(ordered)

    @property
    def symbol(self) -> str:
        """How headers and axes write it."""
        return self.name

    @property
    def no_limit(self) -> str:
        """Why there is no limit, where there is none."""
        return "none was given as its limit="


@dataclass(frozen=True)
class StreamedStatistic:
    """A statistic that is a function of a few sums and maxima over the points."""

    name: str
    symbol: str
    title: str
    terms: tuple[Term, ...]
    finish: Callable[..., Array]  # of n and the terms' totals, in float64
    limit: Any = None
    no_limit: str = ""
    unscaled: str = ""  # the textbook's symbol, if that is this statistic over √n
    tail: str = "upper"

    def __call__(self, ordered: Array) -> Array:
        """The statistic of ordered uniforms held in an array, along its last axis."""
        n = ordered.shape[-1]
        rank = jnp.arange(n, dtype=ordered.dtype) + 0.5
        points = Point(n * ordered - rank, n * ordered, n * (1 - ordered), rank, n - rank)
        totals = {term: term.reduction.along(term.of(points), axis=-1) for term in self.terms}
        return self.from_totals(n, totals)

    def __reduce__(self) -> tuple[Any, ...]:
        # By name, since its terms are lambdas, and compiled kernels are found by their identity.
        return pkgutil.resolve_name, (f"procsim.statistics:{self.name}",)

    def from_totals(self, n: Array | int, totals: Mapping[Term, Array]) -> Array:
        return self.finish(jnp.asarray(n, float), *(totals[term] for term in self.terms))


AnyStatistic = Statistic | StreamedStatistic


def terms_of(statistics: Sequence[StreamedStatistic]) -> tuple[Term, ...]:
    """The terms that one pass must total. Statistics share those they have in common."""
    return tuple(dict.fromkeys(term for statistic in statistics for term in statistic.terms))
