"""Donsker's theorem, in the covariance."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    sweep = ps.sweep(
        ps.experiments.empirical_process, n=[2, 1000], grid=21, reps=1e5 * effort, seed=4
    )
    figure, axes = plt.subplots(1, 2, figsize=(6.5, 3.2), sharey=True)
    for n, ax in zip(sweep, axes, strict=True):
        ps.plot.covariance(sweep[n], ax=ax).label_outer()
    figure.suptitle("The empirical process has the covariance min(s, t) − st at every n")
    return figure
