"""Three monotone estimators approach Chernoff's law."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps

TITLES = {
    ps.experiments.grenander: "(a) Grenander",
    ps.experiments.isotonic_point: "(b) Isotonic regression",
    ps.experiments.current_status: "(c) Current status",
}


def draw(effort: float) -> Figure:
    figure, rows = plt.subplots(3, 2, figsize=(6.5, 7.2))
    for (factory, title), (gap, distance) in zip(TITLES.items(), rows, strict=True):
        sweep = ps.sweep(factory, n=[10, 100, 1000, 10**4], reps=1e5 * effort, seed=1)
        ps.plot.difference(sweep, "error", ax=gap).set_title(title)
        ps.plot.distance(sweep, "error", ax=distance)
    figure.suptitle("Three monotone estimators approach Chernoff's law")
    return figure
