"""A page of panels for a whole result or sweep."""

import textwrap
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from procsim.checks import InputError, Notice
from procsim.plot import _text
from procsim.plot._density import law
from procsim.plot._gaps import difference, qq, tail
from procsim.plot._paths import covariance, paths
from procsim.plot._subjects import is_sweep, lines
from procsim.plot._sweeps import distance, rate

Panel = Callable[..., object]

_MOST_ROWS = 12
_PANEL_WIDTH, _PANEL_HEIGHT = 4.0, 3.2


def overview(run: Any) -> Figure:
    """A figure with a row of panels for each output, and each value of a sweep's further axes."""
    if not isinstance(run, Mapping) or not hasattr(run, "seed"):
        raise InputError(f"overview takes a result or a sweep, not {type(run)}")
    parts: list[tuple[dict[str, Any], Any]]
    parts = lines(run, next(iter(run.axes))) if is_sweep(run) else [({}, run)]
    rows = [
        (", ".join(filter(None, [output, _text.point(held)])), _panels(part, output))
        for held, part in parts
        for output in _results(part)[0]
    ]
    title = f"{_results(run)[0].experiment}, seed {run.seed}"
    if len(rows) > _MOST_ROWS:
        title += f": the first {_MOST_ROWS} of {len(rows)} rows"
        warnings.warn(f"the overview shows {_MOST_ROWS} of {len(rows)} rows", Notice, stacklevel=2)
        rows = rows[:_MOST_ROWS]

    columns = max(len(panels) for _, panels in rows)
    size = _PANEL_WIDTH * columns, _PANEL_HEIGHT * len(rows) + 0.3
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(_text.literal(title))
    grid = figure.add_gridspec(len(rows), columns)
    for row, (heading, panels) in enumerate(rows):
        for column, panel in enumerate(panels):
            ax = figure.add_subplot(grid[row, column])
            if not column:
                ax.set_title(_text.literal(heading), loc="left", fontweight="bold")
            try:
                panel(ax=ax)
            except InputError as refusal:
                # One output that cannot be drawn should not cost a long run its whole figure.
                reason = _text.literal(textwrap.fill(str(refusal), 40))
                ax.text(0.5, 0.5, reason, ha="center", va="center", transform=ax.transAxes)
                ax.set_axis_off()
    return figure


def _results(run: Any) -> list[Any]:
    return list(run.values()) if is_sweep(run) else [run]


def _panels(run: Any, output: str) -> list[Panel]:
    laws = sorted((result[output] for result in _results(run)), key=lambda one: one.n or 0)
    first, last = laws[0], laws[-1]
    if last.shape:
        ends = [first, last] if len(laws) > 1 else [last]
        processes = ends if last.limit is None else [*ends, last.limit]
        return [*(partial(paths, one) for one in processes), partial(covariance, last)]
    over_n = is_sweep(run) and len(run.axes.get("n", ())) > 1
    plots: list[Panel]
    if all(one.limit is not None for one in laws):
        plots = [law, difference, tail, distance if over_n else qq]
    else:
        plots = [law, tail, partial(rate, of="median_abs")] if over_n else [law, tail]
    return [partial(plot, run, output=output) for plot in plots]
