"""procsim table: critical values under the null."""

import inspect
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import click

import procsim as ps
from procsim.checks import InputError
from procsim.cli import options
from procsim.cli.formats import show
from procsim.cli.loading import is_reference, load, locate
from procsim.cli.parsing import as_number, count, probability, split
from procsim.cli.report import Cell, Number, Report, Symbol, Table, Words
from procsim.cli.runtime import check_device, simulating
from procsim.digits import EXACT_DIGITS

Row = dict[str, Any]


def _size(text: str) -> float:
    return math.inf if as_number(text) == math.inf else count(text, "n")


@click.command()
@click.argument("statistics", nargs=-1, required=True, metavar="STATISTIC...")
@options.several("--n", _size, required=True, metavar="N,...", help="Sample sizes, or inf.")
@options.several(
    "--levels",
    lambda text: probability(text, "a level"),
    default=["0.1,0.05,0.01"],
    show_default=True,
    metavar="LEVEL,...",
    help="Significance levels.",
)
@options.reps("1e6")
@options.tol("every critical value")
@options.seed
@click.option("--unscaled", is_flag=True, help="Give the textbook's D, not √n·D.")
@options.form
def table(statistics: tuple[str, ...], unscaled: bool, form: str, **request: Any) -> None:
    """Critical values under the null, with standard errors.

    A STATISTIC is a name from `procsim list statistics`, or your own as file.py:name.

    \b
    procsim table ks cvm --n 10,20,50,100,inf --reps 1e7
    procsim table ad --n 25,50,inf --tol 0.001 --format latex
    """
    names = [x for text in statistics for x in ([text] if is_reference(text) else split(text))]
    for name in names:
        if is_reference(name):
            locate(name)
        elif as_number(name) is not None:
            raise InputError(f"{name} is no statistic; separate values by commas, as in --n 10,20")
    with simulating():
        from procsim.statistics import resolve

        chosen = resolve([_own(name) if is_reference(name) else name for name in names])
        if min(request["n"]) < math.inf:
            check_device()
        frame = ps.null_table(chosen, scaled=not unscaled, **request)

    rows = frame.to_dict("records")
    for row in rows:
        row["n"] = row["n"] if row["n"] == math.inf else int(row["n"])
    symbols, seed, device = (frame.attrs[key] for key in ("symbols", "seed", "device"))
    titles = {one.name: one.title for one in chosen if not isinstance(one, ps.Statistic)}
    counts = {row["reps"] for row in rows} - {0}
    tables = [
        _table(_title(name, symbols[name], titles), list(own), with_reps=len(counts) > 1)
        for name, own in itertools.groupby(rows, lambda row: row["statistic"])
    ]
    show(Report(rows, tables, _footer(rows, counts), seed, device, {"symbols": symbols}), form)


def _own(reference: str) -> Any:
    statistic = load(reference)
    if isinstance(statistic, ps.Statistic):
        return statistic
    name = locate(reference)[1]
    try:
        inspect.signature(statistic).bind("ordered")
    except TypeError:
        raise InputError(f"{name} must be a Statistic, or a function of one array") from None
    return ps.Statistic(statistic, name)


def _title(name: str, symbol: str, titles: Mapping[str, str]) -> Words:
    if name in titles:
        return f"{titles[name]}: critical values of ", Symbol(symbol)
    return f"Critical values of {name}"


def _table(title: Words, rows: Sequence[Row], with_reps: bool) -> Table:
    levels = dict.fromkeys(row["level"] for row in rows)
    header: list[Words] = [Symbol("n"), *((Symbol("α"), f" = {level}") for level in levels)]
    lines = []
    for n, group in itertools.groupby(rows, lambda row: row["n"]):
        cells = list(group)
        line: list[Cell] = [Number.exact(n, ","), *map(_critical_value, cells)]
        lines.append(line + [Number.exact(cells[0]["reps"] or math.nan, ",")] * with_reps)
    return Table(title, header + ["replicates"] * with_reps, lines)


def _critical_value(row: Row) -> Number:
    if row["reps"]:
        return Number.estimate(row["critical_value"], row["stderr"])
    return Number.exact(row["critical_value"], f"#.{EXACT_DIGITS}g")


def _footer(rows: Sequence[Row], counts: set[int]) -> str:
    source = f", from {min(counts):,} replicates for each n" if len(counts) == 1 else ""
    simulated = [f"Value ± standard error{source}."] if counts else []
    has_exact = any(not row["reps"] for row in rows)
    return " ".join(simulated + ["n = ∞ is exact."] * has_exact)
