"""Simulate empirical processes and their limits.

Names are imported when first used, so that the command and the exact laws do not wait for JAX.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from procsim import bounds, experiments, laws, plot
    from procsim.checks import InputError, Notice
    from procsim.engine.experiment import Experiment
    from procsim.engine.simulate import simulate
    from procsim.engine.sweep import sweep
    from procsim.inference.tables import null_table
    from procsim.laws._compare import compare
    from procsim.statistics import Statistic

__version__ = "0.1.0"

__all__ = [
    "Experiment",
    "InputError",
    "Notice",
    "Statistic",
    "bounds",
    "compare",
    "experiments",
    "laws",
    "null_table",
    "plot",
    "simulate",
    "sweep",
]

_HOMES = {
    "Experiment": "engine.experiment",
    "InputError": "checks",
    "Notice": "checks",
    "Statistic": "statistics",
    "compare": "laws._compare",
    "null_table": "inference.tables",
    "simulate": "engine.simulate",
    "sweep": "engine.sweep",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"procsim.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"procsim.{name}")
    raise AttributeError(f"module 'procsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
