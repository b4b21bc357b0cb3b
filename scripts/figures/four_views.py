"""A statistic against its limit, four ways."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps


def draw(effort: float) -> Figure:
    sweep = ps.sweep(ps.experiments.edf, n=[5, 20, 200], reps=1e7 * effort, seed=1)
    figure, ((density, difference), (qq, tail)) = plt.subplots(2, 2, figsize=(6.5, 5.4))
    ps.plot.law(sweep, "ks", ax=density).set_title("(a) Density")
    ps.plot.difference(sweep, "ks", ax=difference).set_title("(b) Distribution function")
    ps.plot.qq(sweep, "ks", ax=qq).set_title("(c) Quantiles")
    ps.plot.tail(sweep, "ks", ax=tail).set_title("(d) Upper tail")
    figure.suptitle("√n·D approaches Kolmogorov's law from below")
    return figure
