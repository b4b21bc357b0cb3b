"""Paths of h ↦ Λₙ(h), each beside the parabola that its own score gives."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

import procsim as ps

COLOURS = ["#0072B2", "#D55E00", "#009E73"]


def draw(effort: float) -> Figure:
    figure, axes = plt.subplots(1, 3, figsize=(9.5, 3.4), sharex=True, sharey=True)
    h = np.linspace(-3, 3, 241)
    sweep = ps.sweep(
        ps.experiments.lan, [10, 100, 10**4], model="laplace", h=1, grid=h, reps=3, seed=22
    )
    for ax, (n, result) in zip(axes, sweep.items(), strict=True):
        draws = zip(result["path"].draws, result["score"].draws, COLOURS, strict=True)
        for path, score, colour in draws:
            ax.plot(h, path, color=colour, linewidth=1.4)
            ax.plot(h, h * score - h * h / 2, color=colour, linewidth=0.8, linestyle="--")
        ax.set(title=f"n = {n:,}", xlabel="h", ylabel="Λₙ(h)", ylim=(-8, 3))
        ax.label_outer()
    ax.legend(ax.lines[:2], ["Λₙ(h)", "h·Sₙ − h²I/2"], frameon=False, loc="lower center")
    figure.suptitle("Laplace location: a broken line that tends to a parabola, in three samples")
    return figure
