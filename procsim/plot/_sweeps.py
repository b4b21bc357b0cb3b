"""How a law changes with n, on logarithmic axes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from procsim.checks import InputError, choose
from procsim.digits import plus_minus
from procsim.laws._compare import compare
from procsim.laws._moments import Floats
from procsim.laws._profile import Z_95
from procsim.laws._simulated import SimulatedLaw
from procsim.plot import _text
from procsim.plot._sheet import BAND, Caption, Sheet
from procsim.plot._subjects import is_sweep, output_name

if TYPE_CHECKING:
    from procsim.engine.sweep import Sweep

_SIZES = {
    "mean_abs": "mean of |{}|",
    "median_abs": "median of |{}|",
    "std": "standard deviation of {}",
}


def distance(
    sweep: "Sweep",
    output: str | None = None,
    other: Any = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """sup |cdf − limit cdf| against n, with 95% intervals, above the floor of Monte Carlo noise.

    A point under the floor says only that the law is at least about that close. `other` replaces
    the limit, and each value of the sweep's other axes gets a line.
    """
    found = _along_n(sweep, output, label)
    comparisons = [[compare(law, other) for law in laws] for _, _, _, laws in found]
    sheet = _log_log(ax, sweep)
    for (name, _, n, laws), compared in zip(found, comparisons, strict=True):
        style = sheet.next_style()
        gaps, noise = np.array([(one.distance, one.noise) for one in compared]).T
        least = np.min(gaps, where=gaps > 0, initial=noise.min()) / 2
        sheet.ax.update_datalim([(n[0], least), (n[0], np.max(gaps + noise))])
        (curve,) = sheet.ax.plot(n, np.maximum(gaps, least), **style.line() | style.points())
        sheet.add_law(curve, _caption(laws, name or laws[0].label))

        # The floor, and an interval that holds 0, run on past the axes and must not stretch them.
        x = np.concatenate([[n[0] / 1e9], n, [n[-1] * 1e9]])
        limits = sheet.ax.dataLim.frozen()
        floor = sheet.ax.fill_between(x, least / 1e9, np.pad(noise, 1, "edge"), color=BAND, lw=0)
        sheet.ax.vlines(n, np.maximum(gaps - noise, least / 1e9), gaps + noise, style.color, lw=0.8)
        sheet.ax.dataLim.set(limits)
        floor.set_zorder(0)
        sheet.add_guide(floor, f"{noise.max():.2g}", "Monte Carlo noise (95%)")
    against = "limit" if other is None else _text.name(other)
    return sheet.finish("n", f"sup |cdf − {against} cdf|", bands=True)


def rate(
    sweep: "Sweep",
    output: str | None = None,
    of: str = "mean_abs",
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An output's size against n, with 95% intervals and the line that `sweep.rate` fits.

    `of` is "mean_abs", "median_abs" or "std". Each value of the sweep's other axes gets a line.
    """
    of, found = choose(of, {name: name for name in _SIZES}, "size"), _along_n(sweep, output, label)
    fits = [line.rate(laws[0].name, of) for _, line, _, laws in found]
    sheet = _log_log(ax, sweep)
    for (name, _, n, laws), fit in zip(found, fits, strict=True):
        style = sheet.next_style()
        sizes = np.array([getattr(law, of)() for law in laws])
        reach = Z_95 * np.array([getattr(law.stderr, of)() for law in laws])
        low = np.maximum(sizes - reach, sizes / 10)
        sheet.ax.vlines(n, low, sizes + reach, color=style.color, linewidth=0.8)
        sheet.ax.plot(n, sizes, linestyle="none", **style.points())
        # The legend shows the marker, which belongs to the points and not to the fitted line.
        line = style.line() | style.points()
        line.update(linewidth=1, markevery=[])
        (curve,) = sheet.ax.plot(n, np.exp(fit.intercept + fit.value * np.log(n)), **line)
        slope = "slope " + plus_minus(fit.value, fit.stderr).replace("-", "−")
        sheet.add_law(curve, _caption(laws, f"{name}: {slope}" if name else slope))
    return sheet.finish("n", _SIZES[of].format(sheet.symbols), bands=True)


def _along_n(
    sweep: "Sweep", output: str | None, label: str | None
) -> list[tuple[str, "Sweep", Floats, list[SimulatedLaw]]]:
    if not is_sweep(sweep) or "n" not in sweep.axes:
        raise InputError("this plot needs a sweep over n, as from sweep(factory, n=[...])")
    n, found = sorted(sweep.axes["n"]), []
    output = output_name(sweep[next(iter(sweep))], output, array=False)
    for held, line in sweep.lines("n"):
        name = ", ".join(filter(None, [label, _text.point(held)]))
        found.append((name, line, np.array(n, float), [line[size][output] for size in n]))
    return found


def _log_log(ax: Axes | None, sweep: "Sweep") -> Sheet:
    sheet = Sheet(ax)
    sheet.ax.set(xscale="log", yscale="log")
    # Over a short range Matplotlib labels every minor tick, and the labels collide.
    short = max(sweep.axes["n"]) < 100 * min(sweep.axes["n"])
    sheet.ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if short else (1,)))
    sheet.ax.xaxis.set_major_formatter(lambda n, _: _text.count(round(n)) if n >= 1 else "")
    sheet.ax.xaxis.set_minor_formatter(NullFormatter())
    return sheet


def _caption(laws: list[SimulatedLaw], name: str) -> Caption:
    reps = " to ".join(map(_text.count, sorted({f(law.reps for law in laws) for f in (min, max)})))
    failed = sum(law.failed for law in laws)
    notes = (f"{failed:,} failed, left out",) if failed else ()
    return Caption(laws[0].label, name, f"{reps} replicates at each n", notes)
