"""The cube-root rate of the window mode, beside the square-root rate of the median."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    figure, ax = plt.subplots(figsize=(4.6, 3.8))
    estimators = {
        "window mode": ps.experiments.window_mode,
        "median": ps.experiments.sample_quantile,
    }
    for label, factory in estimators.items():
        sweep = ps.sweep(factory, n=[10**k for k in range(2, 10)], reps=1000 * effort, seed=4)
        ps.plot.rate(sweep, "raw_error", label=label, ax=ax)
    ax.set_ylabel("mean absolute error")
    figure.suptitle("Normal data: the mode lags ever further behind")
    return figure
