"""Huber's, the logistic and the Cauchy estimates of location: global minimisers, or NaN."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.kernels.sample import Sample

_MOST_STEPS = 10_000
_TIE = 1e-13  # mean losses that are closer than this, relatively, are equal
# Of the Cauchy loss ρ(z) = log(1 + z²): the least ρ″, and a bound on |ρ‴|.
_LEAST_CURVATURE, _THIRD = -1 / 4, 2.92


def huber_location(sample: Sample, cutoff: Array, start: Array) -> Array:
    """The root of Σ clip(x − θ, ±cutoff), or the middle of an interval of roots."""
    unit = 1 / cutoff

    def terms(x: Array, theta: Array) -> tuple[Array, Array]:
        z = x - theta
        return jnp.clip(z * unit, -1, 1), jnp.where(abs(z) < cutoff, unit, 0)

    # The sum is piecewise linear, so Newton's method ends on the root.
    theta, slope = _root(sample, terms, start, 1e-13)

    def centred() -> Array:
        count, last, following = sample.around(theta)
        is_flat = (2 * count == sample.n) & (following - last > 2 * cutoff)
        return jnp.where(is_flat, (last + following) / 2, theta)

    return lax.cond(jnp.any(slope * cutoff * sample.n < 1.5), centred, lambda: theta)


def logistic_location(sample: Sample, scale: Array, start: Array) -> Array:
    """The root of Σ tanh((x − θ)/(2·scale))."""

    def terms(x: Array, theta: Array) -> tuple[Array, Array]:
        score = jnp.tanh(x * (0.5 / scale) - theta)
        return score, 1 - score * score

    return 2 * scale * _root(sample, terms, start / (2 * scale), 1e-7)[0]


def _root(
    sample: Sample, terms: Callable[..., Any], start: Array, last_step: float
) -> tuple[Array, Array]:
    """Newton's method in a bracket. `terms` gives a score in [−1, 1], and how fast it falls."""

    def advance(state: Any) -> Any:
        turn, done, theta, low, high, reach, old_slope = state
        pull, slope = sample.mean(terms, theta)
        low, high = jnp.where(pull > 0, theta, low), jnp.where(pull < 0, theta, high)
        step = jnp.where(pull == 0, 0, pull / slope)
        trial = theta + jnp.clip(step, -reach, reach)
        rounding = 1e-15 * (1 + abs(theta))
        arrived = abs(step) < last_step + rounding
        trial = jnp.where(arrived | ((low < trial) & (trial < high)), trial, (low + high) / 2)
        theta, slope = jnp.where(done, theta, trial), jnp.where(done, old_slope, slope)
        done |= arrived | (high - low < rounding) | jnp.isnan(theta)
        return turn + 1, done, theta, low, high, 2 * reach, slope

    far = jnp.full_like(start, np.inf)
    state = 0, far < 0, start, -far, far, 2.0, far
    _, done, theta, *_, slope = lax.while_loop(_unfinished, advance, state)
    return jnp.where(done, theta, np.nan), slope


def cauchy_location(sample: Sample, scale: Array, start: Array) -> Array:
    """The global minimiser of Σ log(1 + ((x − θ)/scale)²).

    Descend to a local minimum, then sweep the line on each side for a lower point, and start again
    from any that turns up. Two points far apart give two equal minima, and the one by the first
    point is taken: a fair coin.
    """
    unit = 1 / scale

    def search(state: Any) -> Any:
        turn, done, theta = state
        best, curvature = _descend(sample, unit, theta, done)
        least = sample.mean(lambda x, at: jnp.log(1 + (x * unit - at) ** 2), best)
        # This near, the cubic term cannot undo the quadratic one.
        clear = 3 * jnp.maximum(curvature, 0) / _THIRD

        def sweep(side: Array, lower: Array) -> Array:
            way, skip = 2.0 * side - 1, done | (lower != best) | jnp.isnan(best)
            found, place = _sweep(sample, way * unit, way * best + clear, least, skip)
            return jnp.where(found, way * place, lower)

        lower = lax.fori_loop(0, 2, sweep, best)
        return turn + 1, done | (lower == best) | jnp.isnan(lower), lower

    start = jnp.where(sample.n == 2, sample.first(), start) * unit
    _, done, theta = lax.while_loop(_unfinished, search, (0, jnp.isnan(start), start))
    return jnp.where(done, theta * scale, np.nan)


def _descend(sample: Sample, unit: Array, start: Array, skip: Array) -> tuple[Array, Array]:
    """A local minimum and its curvature, by steps that are sure to lower the loss."""

    def terms(x: Array, theta: Array) -> tuple[Array, ...]:
        z = x * unit - theta
        weight = 1 / (1 + z * z)
        return 2 * z * weight, 2 * weight, 2 * weight * (2 * weight - 1)

    def advance(state: Any) -> Any:
        turn, done, theta, old_curvature = state
        pull, weight, curvature = sample.mean(terms, theta)
        # Each minimises an upper bound on the loss: a cubic, and reweighted least squares.
        cubic = (curvature + jnp.sqrt(curvature**2 + 2 * _THIRD * abs(pull))) / 2
        step = pull / jnp.clip(cubic, 1e-9 * weight, weight)
        arrived = ~(abs(step) > 1e-8 * abs(curvature) + 1e-15 * (1 + abs(theta)))
        theta = jnp.where(done, theta, theta + step)
        return turn + 1, done | arrived, theta, jnp.where(done, old_curvature, curvature)

    _, done, theta, curvature = lax.while_loop(_unfinished, advance, (0, skip, start, 0 * start))
    return jnp.where(done, theta, np.nan), curvature


def _sweep(
    sample: Sample, unit: Array, start: Array, least: Array, skip: Array
) -> tuple[Array, Array]:
    """Whether the loss falls under `least` to the right of `start`, and a place where it does."""
    tie = _TIE * (1 + least)

    def terms(x: Array, theta: Array) -> tuple[Any, Array]:
        z = x * unit - theta
        loss = jnp.log(1 + z * z)
        return (loss, -2 * z / (1 + z * z), jnp.where(z < 0, loss, 0)), jnp.where(z > -1, z, np.inf)

    def advance(state: Any) -> Any:
        turn, done, found, theta = state
        totals, nearest = sample.reduce(terms, [jnp.add, jnp.minimum], theta)
        loss, slope, behind = (total / sample.n for total in totals)
        found |= ~done & (loss < least - tie)
        # The loss of the points behind only grows from here on.
        done |= found | ~(behind < least - tie)
        # The loss lies above a parabola, and is concave wherever no point is within 1.
        room = jnp.maximum(loss - least + 2 * tie, 0)
        step = (slope + jnp.sqrt(slope**2 - 2 * _LEAST_CURVATURE * room)) / -_LEAST_CURVATURE
        step = jnp.maximum(jnp.maximum(step, nearest - 1), 1e-15 * abs(theta))
        return turn + 1, done, found, jnp.where(done, theta, theta + step)

    state = 0, skip, jnp.zeros_like(skip), start
    _, done, found, theta = lax.while_loop(_unfinished, advance, state)
    return found | ~done, jnp.where(done, theta, np.nan)


def _unfinished(state: Any) -> Array:
    return (state[0] < _MOST_STEPS) & ~state[1].all()
