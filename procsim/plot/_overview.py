"""A page of panels for a whole result or sweep."""

import textwrap
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from procsim.checks import InputError, Notice
from procsim.plot import _text
from procsim.plot._argmax import limit_paths, maximiser, simulated_paths
from procsim.plot._density import law
from procsim.plot._gaps import difference, qq, tail
from procsim.plot._paths import covariance, paths
from procsim.plot._subjects import is_sweep
from procsim.plot._sweeps import distance, rate

Panel = Callable[..., object]

_MOST_ROWS = 12
_PANEL_WIDTH, _PANEL_HEIGHT = 4.0, 3.2


def overview(run: Any) -> Figure:
    """A figure with a row of panels for each output, and each value of a sweep's further axes."""
    if not isinstance(run, Mapping) or not hasattr(run, "seed"):
        raise InputError(f"overview takes a result or a sweep, not {type(run)}")
    parts: list[tuple[dict[str, Any], Any]]
    parts = run.lines(next(iter(run.axes))) if is_sweep(run) else [({}, run)]
    rows = [
        (", ".join(filter(None, [output, _text.point(held)])), _panels(part, output))
        for held, part in parts
        for output in _results(part)[0]
        if _has_row(_results(part)[0], output)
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


def _has_row(result: Any, output: str) -> bool:
    """A vector error is no path, and its coordinates have rows of their own."""
    if output in ("error", "raw_error") and result[output].shape:
        return not any(name.startswith("error_") for name in result)
    return output != "raw_error" or not _is_estimator(result)


def _is_estimator(result: Any) -> bool:
    """Its raw error is its error on another scale, and has only its rate to show."""
    return all(name in result and not result[name].shape for name in ("error", "raw_error"))


def _panels(run: Any, output: str) -> list[Panel]:
    results = sorted(_results(run), key=lambda result: result[output].n or 0)
    last = results[-1][output]
    if last.shape:
        ends = [results[0], results[-1]] if len(results) > 1 else results
        limits = [] if last.limit is None else [last.limit]
        panels: list[Panel]
        if output == "path" and maximiser(results[-1]):
            panels = [partial(simulated_paths, one) for one in ends]
            panels += [partial(limit_paths, results[-1]) for _ in limits]
        else:
            panels = [partial(paths, one) for one in [*(end[output] for end in ends), *limits]]
        return [*panels, partial(covariance, last)]
    over_n = is_sweep(run) and len(run.axes.get("n", ())) > 1
    has_limit = all(result[output].limit is not None for result in results)
    sized = "raw_error" if output == "error" and _is_estimator(results[0]) else output
    has_rate = over_n and (sized != output or not has_limit)
    plots: list[Panel]
    if not has_limit:
        plots = [law, tail]
    elif has_rate:
        plots = [law, difference, distance]
    else:
        plots = [law, difference, tail, distance if over_n else qq]
    rates: list[Panel] = [partial(rate, run, sized, "median_abs")] if has_rate else []
    return [*(partial(plot, run, output=output) for plot in plots), *rates]
