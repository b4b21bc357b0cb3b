"""Damped Newton minimisation of many small problems side by side."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

Point = list[Array]  # coordinates, each with one value for each problem
Expansion = tuple[Array, Point, list[Point]]  # value, gradient and Hessian

_MOST_STEPS = 200
_LAST_STEP = 1e-7  # it leaves an error of about its square
_SAFE_STEP = 1e-5  # so short that the change of value may be lost in rounding
_ROUNDING = 1e-13  # of a value


def expansion(function: Callable[[Point], Array], point: Point) -> Expansion:
    """Of an elementwise function. Each derivative is an array of its own, as XLA's loops like."""

    def along(j: int, f: Callable[[Point], Array]) -> Callable[[Point], Array]:
        return lambda at: jax.jvp(
            lambda x: f([*at[:j], x, *at[j + 1 :]]), (at[j],), (jnp.ones_like(at[j]),)
        )[1]

    slopes = [along(j, function) for j in range(len(point))]
    lower = [[along(j, slope)(point) for j in range(i + 1)] for i, slope in enumerate(slopes)]
    return function(point), [slope(point) for slope in slopes], lower


def minimise(expand: Callable[[Point], Expansion], start: Point) -> Point:
    """A stationary point reached by descent, or NaN. The coordinates should be of order 1.

    `expand` gives the Hessian's lower triangle. A step is cut to a radius, which grows while the
    value falls, and shrinks where a step has to be taken back.
    """

    def advance(state: Any) -> Any:
        turn, done, point, value, step, radius = state
        length = _length(step)
        taken = jnp.minimum(length, radius)
        cut = jnp.where(length > radius, radius / length, 1)
        trial = [x + cut * dx for x, dx in zip(point, step, strict=True)]
        new_value, gradient, hessian = expand(trial)
        falls = (new_value <= value + _ROUNDING * (1 + abs(new_value))) | (length < _SAFE_STEP)
        falls &= ~done & jnp.isfinite(new_value)
        point, value, step = jax.tree.map(
            lambda new, old: jnp.where(falls, new, old),
            (trial, new_value, _downhill(gradient, hessian)),
            (point, value, step),
        )
        radius = jnp.where(falls, jnp.maximum(radius, 2 * taken), taken / 4)
        done |= (falls & (_length(step) < _LAST_STEP)) | ~jnp.isfinite(value)
        return turn + 1, done, point, value, step, radius

    zeros = jnp.zeros_like(start[0])
    state = 0, zeros != 0, start, zeros + np.inf, [zeros] * len(start), zeros + 1
    _, done, point, value, step, _ = lax.while_loop(
        lambda state: (state[0] < _MOST_STEPS) & ~state[1].all(), advance, state
    )
    found = done & jnp.isfinite(value)
    return [jnp.where(found, x + dx, np.nan) for x, dx in zip(point, step, strict=True)]


def _length(step: Point) -> Array:
    return sum(map(abs, step[1:]), abs(step[0]))


def _downhill(gradient: Point, lower: list[Point]) -> Point:
    """Newton's step by elimination. Positive pivots keep it downhill at any curvature."""
    if not gradient:
        return []
    pivot = jnp.maximum(abs(lower[0][0]), 1e-100)
    ratios = [row[0] / pivot for row in lower[1:]]
    rest = _downhill(
        [g - ratio * gradient[0] for g, ratio in zip(gradient[1:], ratios, strict=True)],
        [[h - row[0] * r for h, r in zip(row[1:], ratios, strict=False)] for row in lower[1:]],
    )
    return [-gradient[0] / pivot - sum(r * dx for r, dx in zip(ratios, rest, strict=True)), *rest]
