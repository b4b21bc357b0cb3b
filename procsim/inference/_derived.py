"""An experiment whose outputs are a function of another's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from jax import Array

from procsim.engine.experiment import Experiment
from procsim.engine.tracing import Kernel
from procsim.kernels.stream import Stream


def derived(source: Experiment, function: Callable[..., Any], constant: Any = 0.0) -> Experiment:
    """The outputs function(outputs of `source`, constant). The constant is traced."""
    return Experiment.from_kernel(
        _Derived(source.kernel, function),
        source.parameters | {"constant": constant},
        lanes=source.lanes,
        work=source.work,
        frozen=source.frozen,
        name=source.name,
        n=source.n,
    )


@dataclass(frozen=True)
class _Derived:
    kernel: Kernel
    function: Callable[..., Any]

    def __call__(self, stream: Stream, replicates: Array, constant: Array, **rest: Array) -> Any:
        return self.function(self.kernel(stream, replicates, **rest), constant)
