"""The tables of `local_power`, `third_lemma` and `hellinger_remainder` as curves."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from procsim.checks import InputError
from procsim.digits import plus_minus
from procsim.laws._profile import Z_95
from procsim.plot import _text
from procsim.plot._sheet import LIMIT, Caption, Sheet, Style
from procsim.plot._sweeps import _log_log

if TYPE_CHECKING:
    from pandas import DataFrame

_TESTS: dict[Any, str] = {"likelihood_ratio": "likelihood ratio", "wald": "Wald"}


def power(table: "DataFrame", *, ax: Axes | None = None) -> Axes:
    """Each test's power against h, with 95% intervals, beside the envelope.

    Each test and n gets a curve: pass part of the table for fewer. A vector h is placed at its
    length √(hᵀIh).
    """
    _require(table, "local_power", ["test", "n", "h", "length", "power", "stderr", "alternative"])
    across = "h" if np.ndim(table["h"].iloc[0]) == 0 else "length"
    sheet, table = Sheet(ax), table.sort_values(across, kind="stable")
    for (test, n), rows in table.groupby(["test", "n"], sort=False):
        curve = _with_bars(sheet.ax, rows[across], rows["power"], rows, sheet.next_style())
        name = f"{_TESTS.get(test, test)}, {_text.point({'n': n})}"
        sheet.add_law(curve, _caption(name, rows))

    # Not at the top of the file, or the plot of an exact law would wait for JAX.
    from procsim.inference.local_power import envelopes

    far = table.loc[table["length"] == table["length"].max()].iloc[0]
    x = np.linspace(table[across].min(), table[across].max(), 201)
    length, level = x * far["length"] / (abs(far[across]) or 1), far["level"]
    envelope, oracle = envelopes(length, np.size(far["h"]), level, far["alternative"])
    sheet.add_guide(sheet.ax.plot(x, envelope, **LIMIT)[0], "envelope", "envelope")
    if far["alternative"] == "two-sided":
        (curve,) = sheet.ax.plot(x, oracle, color="0.65", linewidth=1)
        sheet.add_guide(curve, "oracle", "a test that knows h")
    floor = sheet.ax.axhline(level, color="black", linestyle=":", linewidth=0.8)
    sheet.add_guide(floor, "level", f"level {level:g}")
    sheet.ax.set_ylim(0, 1.02)
    return sheet.finish("h" if across == "h" else "√(hᵀIh)", "power", bands=True)


def third_lemma(table: "DataFrame", *, ax: Axes | None = None) -> Axes:
    """The statistic's cdf under the null and the alternative, the prediction, and weighted draws.

    The table has one n. Bars are pointwise 95% intervals.
    """
    _require(table, "third_lemma", ["n", "method", "quantity", "at", "value", "stderr"])
    if table["n"].nunique() > 1:
        raise InputError("third_lemma draws one n: pick it, as in table[table.n == 100]")
    sheet = Sheet(ax)
    for method, rows in table.groupby("method", sort=False):
        mean, cdf = rows[rows["quantity"] == "mean"], rows[rows["quantity"] == "cdf"]
        name = "null, weighted by exp(Λ)" if method == "weighted" else method
        if cdf["value"].isna().all():
            name += ": too few replicates"
        elif len(mean):
            text = plus_minus(mean["value"].iloc[0], mean["stderr"].iloc[0])
            name += f": mean {text.replace('-', '−')}"
        if method == "predicted":
            sheet.add_guide(sheet.ax.plot(cdf["at"], cdf["value"], **LIMIT)[0], method, name)
            continue
        # The weighted draws estimate the same curve as the alternative, and would hide it.
        shown = cdf[1::2] if method == "weighted" else cdf[::2]
        curve = _with_bars(sheet.ax, shown["at"], shown["value"], shown, sheet.next_style())
        if method != "null":
            curve.set_linestyle("none")
        sheet.add_law(curve, _caption(name, rows))
    sheet.ax.set_yticks(np.linspace(0, 1, 6))
    return sheet.finish("x", "P(T ≤ x)", bands=True, crowded=True)


def hellinger(table: "DataFrame", *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The remainder ∫r² against the step, with its order at the shortest. DQM needs more than 2."""
    _require(table, "hellinger_remainder", ["step", "remainder", "order"])
    sheet, table = _log_log(ax, counts=False), table.sort_values("step", key=abs)
    style = sheet.next_style()
    (curve,) = sheet.ax.plot(
        abs(table["step"]), table["remainder"], **style.line() | style.points()
    )
    order = f"order {table['order'].iloc[0]:.2f}"
    sheet.add_law(curve, Caption("", order if label is None else f"{label}: {order}"))
    return sheet.finish("step |t|", "∫(√p(θ + t) − √p(θ) − ½ t·s √p(θ))²")


def _require(table: Any, source: str, columns: list[str]) -> None:
    if not set(columns) <= set(getattr(table, "columns", ())) or not len(table):
        raise InputError(f"this plot takes rows of the table that {source} returns")


def _with_bars(ax: Axes, x: Any, y: Any, rows: "DataFrame", style: Style) -> Any:
    reach = Z_95 * rows["stderr"]
    ax.vlines(x, y - reach, y + reach, color=style.color, linewidth=0.8)
    (curve,) = ax.plot(x, y, markerfacecolor="none", **style.line() | style.points())
    curve.set_linewidth(1)
    return curve


def _caption(name: str, rows: "DataFrame") -> Caption:
    worst = rows["failed"].max()
    notes = (f"up to {worst:,} failed, left out",) if worst else ()
    return Caption("", name, f"{_text.count(int(rows['reps'].iloc[0]))} replicates", notes)
