"""procsim law: values of an exact limit law."""

import functools
from collections.abc import Callable
from typing import Any

import click

import procsim as ps
from procsim.checks import InputError, choose
from procsim.cli import options
from procsim.cli.formats import show
from procsim.cli.parsing import number, probability
from procsim.cli.report import Number, Report, Symbol, Table

_DEFAULT_LEVELS = [0.1, 0.05, 0.025, 0.01, 0.001]
_STYLE = "#.9g"  # the laws are good to one part in 10⁹
# Each function's argument and meaning.
_FUNCTIONS = {
    "cdf": ("x", "distribution function"),
    "sf": ("x", "upper tail probability"),
    "pdf": ("x", "density"),
    "ppf": ("q", "quantile with probability q below it"),
    "isf": ("q", "critical value with probability q above it"),
}


def _function_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, (argument, meaning) in reversed(_FUNCTIONS.items()):
        read = probability if argument == "q" else number
        command = options.several(
            f"--{name}",
            functools.partial(read, name=f"a value of --{name}"),
            metavar=f"{argument.upper()},...",
            help=f"The {meaning}.",
        )(command)
    return command


@click.command()
@click.argument("name")
@_function_options
@options.several(
    "--weights",
    lambda text: float(number(text, "a weight")),
    metavar="W,...",
    help="The weights of quadratic-form.",
)
@options.form
def law(name: str, weights: list[float], form: str, **arguments: list[float]) -> None:
    """Values of an exact limit law.

    NAME is from `procsim list laws`. With no function named, it gives the usual critical values.

    \b
    procsim law kolmogorov --sf 1.5,2
    procsim law quadratic-form --weights 1,0.5,0.25 --isf 0.05
    """
    chosen = _find(name, weights)
    asked = {function: x for function, x in arguments.items() if x} or {"isf": _DEFAULT_LEVELS}
    rows, tables = [], []
    for function, values in asked.items():
        points = [*map(float, values)]
        pairs = list(zip(points, getattr(chosen, function)(points).tolist(), strict=True))
        rows += [
            {"law": chosen.name, "function": function, "argument": x, "value": y} for x, y in pairs
        ]
        argument, meaning = _FUNCTIONS[function]
        header = [Symbol(argument), Symbol(f"{function}({argument})")]
        lines = [[Number.exact(x, ".15g"), Number.exact(y, _STYLE if y else "g")] for x, y in pairs]
        tables.append(Table(f"{chosen.name}: {meaning}", header, lines))
    show(Report(rows, tables, meta={"weights": weights} if weights else {}), form)


def _find(name: str, weights: list[float]) -> Any:
    chosen = choose(name, {**ps.laws.LAWS, "quadratic_form": None}, "law")
    if chosen is not None:
        if weights:
            raise InputError(f"--weights is for quadratic-form, not {name}")
        return chosen
    if not weights:
        raise InputError("quadratic-form needs its weights, as in --weights 1,0.5,0.25")
    try:
        return ps.laws.quadratic_form(weights)
    except ValueError as error:
        raise InputError(str(error)) from error
