"""Reduce chunks of one output to a summary, on the device."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from procsim.engine.compiling import compile_for
from procsim.laws._counts import Atoms
from procsim.laws._moments import POWER_SUMS, Moments, has_covariance
from procsim.laws._summary import (
    FIRST_ATOM,
    MINUS_INFINITY,
    MOST_ATOMS,
    PLUS_INFINITY,
    SLOTS,
    Layout,
    Summary,
    Tally,
    merge_strays,
)


class _Totals(NamedTuple):
    count: Any
    sums: Any
    products: Any = None
    slots: Any = None
    lowest: Any = None
    highest: Any = None


class Reducer:
    """Compiled once for each shape of chunk, whatever the experiment."""

    def __init__(self, layout: Layout, capacity: int, device: jax.Device) -> None:
        self.layout, self.device, self.capacity = layout, device, capacity
        atoms = layout.atoms
        if atoms is not None:
            atoms = np.pad(atoms, (0, MOST_ATOMS - atoms.size), constant_values=np.inf)
        with jax.enable_x64(True):
            self.constants = jax.device_put((layout.frame, layout.bins, atoms), device)
        leaves, structure = jax.tree.flatten(self.constants)
        shapes = tuple(jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves)
        self.add = _compiled(structure, shapes, (capacity, *layout.frame.centre.shape), device)


class Accumulator:
    """One block's totals. They stay on the device until `summary`."""

    def __init__(self, reducer: Reducer) -> None:
        self._reducer, self._layout = reducer, reducer.layout
        self._totals = jax.device_put(_empty(self._layout.frame.centre.shape), reducer.device)
        self._strays = Atoms.of(np.empty(0)) if self._layout.looks_discrete else None

    def add(self, values: Any, rows: range) -> None:
        span = np.array([rows.start, rows.stop], np.int32)
        self._totals, strays = self._reducer.add(
            self._totals, values, span, self._reducer.constants
        )
        # A discrete law's rare atoms, which the pilot missed, are few enough to count on the host.
        if self._strays is not None and np.asarray(strays[0]):
            found = Atoms.of(np.asarray(values)[np.asarray(strays[1])])
            self._strays = merge_strays(self._layout, self._strays, found)

    def summary(self) -> Summary:
        count, sums, products, slots, lowest, highest = jax.device_get(self._totals)
        moments = Moments(self._layout.frame, int(count), sums, products)
        if slots is None:
            return Summary(moments, None)
        extremes = float(lowest), float(highest)
        return Summary(
            moments, Tally(self._layout, slots.astype(np.int64), *extremes, self._strays)
        )


def _empty(shape: tuple[int, ...]) -> _Totals:
    totals = _Totals(np.int32(0), np.zeros((POWER_SUMS, *shape)))
    if has_covariance(shape):
        return totals._replace(products=np.zeros((math.prod(shape),) * 2))
    if shape:
        return totals
    slots = np.zeros(SLOTS, np.int32)
    return totals._replace(slots=slots, lowest=np.float64(np.inf), highest=np.float64(-np.inf))


@functools.lru_cache(maxsize=64)
def _compiled(
    structure: Any, leaves: tuple[Any, ...], shape: tuple[int, ...], device: jax.Device
) -> Callable[..., Any]:
    values, span = jax.ShapeDtypeStruct(shape, np.float64), np.zeros(2, np.int32)
    constants = jax.tree.unflatten(structure, leaves)
    return compile_for(device, _add, _empty(shape[1:]), values, span, constants, donate=(0,))


def _add(totals: _Totals, values: Array, span: Array, constants: Any) -> tuple[_Totals, Any]:
    frame, bins, atoms = constants
    row, elements = jnp.arange(len(values), dtype=np.int32), tuple(range(1, values.ndim))
    counted = (row >= span[0]) & (row < span[1]) & ~jnp.isnan(values).any(axis=elements)
    powers = frame.powers(values, jnp.expand_dims(counted, elements))
    totals = totals._replace(
        count=totals.count + counted.sum(dtype=np.int32),
        sums=totals.sums + jnp.stack([power.sum(axis=0) for power in powers]),
    )
    if totals.products is not None:
        flat = powers[0].reshape(len(values), -1)
        totals = totals._replace(products=totals.products + flat.T @ flat)
    if bins is None:
        return totals, None

    binned = counted & jnp.isfinite(values)
    slot = jnp.where(values < 0, np.int32(MINUS_INFINITY), np.int32(PLUS_INFINITY))
    strays = None
    if atoms is not None:
        nearest = jnp.searchsorted(atoms, values, method="scan_unrolled").astype(np.int32)
        is_listed = binned & (atoms.at[nearest].get(mode="clip") == values)
        slot, binned = jnp.where(is_listed, FIRST_ATOM + nearest, slot), binned & ~is_listed
        strays = binned.any(), binned
    slot = jnp.where(counted, jnp.where(binned, bins.index(values), slot), SLOTS)
    return totals._replace(
        slots=totals.slots.at[slot].add(1, mode="drop", wrap_negative_indices=False),
        lowest=jnp.minimum(totals.lowest, jnp.where(binned, values, np.inf).min()),
        highest=jnp.maximum(totals.highest, jnp.where(binned, values, -np.inf).max()),
    ), strays
