"""Donsker's theorem, in functionals of the path."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import procsim as ps

FUNCTIONALS = {
    "ks": "sup |B|",
    "ks_plus": "sup B",
    "kuiper": "sup B − inf B",
    "wasserstein": "∫|B|",
    "cvm": "∫B²",
    "ad": "∫B²/(t(1 − t))",
}


def draw(effort: float) -> Figure:
    experiment = ps.experiments.edf(n=10_000, statistics=list(FUNCTIONALS))
    result = ps.simulate(experiment, reps=1e5 * effort, seed=5)
    figure, axes = plt.subplots(2, 3, figsize=(6.5, 4.4))
    for (name, functional), ax in zip(FUNCTIONALS.items(), axes.flat, strict=True):
        ps.plot.law(result[name], ax=ax).set_title(f"Limit: {functional}")
    for ax in axes.flat[:-1]:
        ax.get_legend().remove()
    figure.suptitle("Functionals of the empirical process take the laws of those of the bridge B")
    return figure
