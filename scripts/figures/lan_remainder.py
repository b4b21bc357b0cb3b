"""The remainder of the LAN expansion against n: slope −1/2 if smooth, and −1/4 at a kink."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    figure, ax = plt.subplots(figsize=(5, 4))
    for model in "laplace", "cauchy", "logistic":
        sizes = [100, 300, 1000, 3000, 10**4]
        sweep = ps.sweep(ps.experiments.lan, sizes, model=model, h=1, reps=1e4 * effort, seed=23)
        ps.plot.rate(sweep, "remainder", label=model.capitalize(), ax=ax)
    ax.set_ylim(top=3)
    ax.get_legend().set_loc("upper right")
    figure.suptitle("The remainder: order −1/2 if smooth, −1/4 at a kink")
    return figure
