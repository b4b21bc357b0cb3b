"""The median's local criterion, and the law of its maximiser."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    median = ps.experiments.sample_quantile
    local = ps.simulate(median(101, "laplace", grid=201), reps=1e4 * effort, seed=32)
    sweep = ps.sweep(median, n=[5, 101, 10**12], dist="laplace", reps=1e6 * effort, seed=33)
    figure, (left, right) = plt.subplots(1, 2, figsize=(6.5, 3.3))
    ps.plot.paths(local["path"], count=3, ax=left).set(title="(a) The criterion", xlabel="h")
    ps.plot.law(sweep, "error", ax=right).set(title="(b) Its maximiser", xlim=(-4, 4))
    figure.suptitle("The median of Laplace data: its criterion tends to a random parabola")
    return figure
