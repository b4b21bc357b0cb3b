"""The quantile process of uniform and of normal data."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    sweep = ps.sweep(
        ps.experiments.quantile_process,
        n=1000,
        over={"dist": ["uniform", "normal"]},
        grid=199,
        reps=1e4 * effort,
        seed=8,
    )
    figure, axes = plt.subplots(1, 2, figsize=(6.5, 3.3))
    for ((_, dist), result), ax in zip(sweep.items(), axes, strict=True):
        ps.plot.paths(result, count=2, ax=ax).set_title(f"{dist.capitalize()} data")
    figure.suptitle("Sample quantiles wander most where the density is low: the limit is B/f(Q)")
    return figure
