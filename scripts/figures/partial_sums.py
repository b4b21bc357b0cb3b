"""Random walks with skewed steps."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    sweep = ps.sweep(
        ps.experiments.partial_sums,
        n=[10, 1000],
        grid=401,
        dist="exponential",
        reps=1e4 * effort,
        seed=9,
    )
    figure, axes = plt.subplots(1, 2, figsize=(6.5, 3.3), sharey=True)
    for n, ax in zip(sweep, axes, strict=True):
        ps.plot.paths(sweep[n], count=2, ax=ax).label_outer()
        ax.get_legend().set_loc("upper left")
    figure.suptitle("A walk with exponential steps loses its skew and becomes Brownian motion")
    return figure
