"""Compile ahead of time, in float64, with the options that suit the device."""

from collections.abc import Callable
from typing import Any

import jax

# LLVM would keep to 256 bits on a core that has 512.
_CPU_OPTIONS = {"xla_cpu_prefer_vector_width": 512}


def compile_for(
    device: jax.Device, function: Callable[..., Any], *examples: Any, donate: tuple[int, ...] = ()
) -> Callable[..., Any]:
    """The compiled function. Call it with 64-bit types on, which is a setting of each thread."""
    with jax.enable_x64(True), jax.default_device(device):
        lowered = jax.jit(function, donate_argnums=donate).lower(*examples)
        return lowered.compile(_CPU_OPTIONS if device.platform == "cpu" else None)
