"""The empirical process of a distribution other than the uniform."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    experiment = ps.experiments.empirical_process(500, np.linspace(0, 6, 241), dist="exponential")
    path = ps.simulate(experiment, reps=1e5 * effort, seed=6)["path"]
    figure, (left, right) = plt.subplots(1, 2, figsize=(6.5, 3.3))
    ps.plot.paths(path, count=2, ax=left).set(title="(a) Paths", xlabel="x")
    ps.plot.covariance(path, at=[0.6, 2.1], ax=right)
    right.set(title="(b) Covariance", xlabel="x", ylabel="covariance at s and x")
    figure.suptitle("For exponential data the limit is the bridge on another clock: B(F(x))")
    return figure
