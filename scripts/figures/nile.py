"""The Nile's annual flow at Aswan, 1871 to 1970, against two fitted families."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from statsmodels.datasets import nile

import procsim as ps


def draw(effort: float) -> Figure:
    flow = nile.load_pandas().data["volume"].rename("flow, 10⁸ m³")
    request = {"reps": round(1e5 * effort), "seed": 1}
    figure, panels = plt.subplots(2, 2, figsize=(7.4, 6.2))
    for family, pair in zip(("weibull", "lognormal"), panels, strict=True):
        outcome = ps.gof_test(flow, family, **request)
        ps.plot.fit(flow, outcome, ps.ecdf_band(flow, family=family, **request), ax=pair)
        figures = f"A² = {outcome.statistic:.2f}, {outcome.pvalue_text()}"
        pair[0].set_title(f"{family.title()}: {figures}")
    figure.suptitle("The Nile's annual flow at Aswan, 1871–1970")
    return figure
