"""The exact sampler of an argmax against Chernoff's law, beside a random walk on a grid."""

import jax
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np
from jax import Array
from matplotlib.figure import Figure

import procsim as ps

STEP = 0.05
TIMES = STEP * np.arange(-60, 61)


def on_a_grid(key: Array) -> dict[str, Array]:
    walk = jnp.cumsum(STEP**0.5 * jax.random.normal(key, TIMES.shape))
    path = walk - walk[TIMES.size // 2] - TIMES**2
    return {"argmax": jnp.asarray(TIMES)[path.argmax()]}


def draw(effort: float) -> Figure:
    exact = ps.simulate(ps.experiments.brownian_argmax(), 1e7 * effort, seed=1)
    grid = ps.simulate(ps.Experiment(on_a_grid, {"argmax": ps.laws.chernoff}), 2e5 * effort, seed=1)
    figure, (density, near, far) = plt.subplots(1, 3, figsize=(10.5, 3.4))
    ps.plot.law(exact["argmax"], label="sampler", ax=density)
    ps.plot.difference(exact["argmax"], label="sampler", ax=near)
    ps.plot.difference(grid["argmax"], label=f"a grid of step {STEP}", ax=far)
    density.set_title("brownian_argmax has Chernoff's density")
    near.set_title("Its cdf is off by noise alone")
    far.set_title("A grid's is off by its atoms")
    density.set_ylim(top=1.1)
    density.get_legend().set_loc("upper right")
    far.lines[0].set(linestyle="-", linewidth=0.7)
    far.get_legend().legend_handles[0].set(linestyle="-", linewidth=0.7)
    figure.suptitle("The argmax of W(t) − t², without and with a grid")
    return figure
