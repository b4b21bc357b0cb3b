"""Built-in experiments. The first line of each one's docstring describes it in the catalogue."""

from collections.abc import Callable

from procsim.engine.experiment import Experiment
from procsim.experiments.edf import edf

__all__ = ["CATALOGUE", "edf"]

CATALOGUE: dict[str, Callable[..., Experiment]] = {factory.__name__: factory for factory in (edf,)}
