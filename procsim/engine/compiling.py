"""The JAX settings under which experiments run, and compiling ahead of time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import jax

# LLVM would keep to 256 bits on a core that has 512.
_CPU_OPTIONS = {"xla_cpu_prefer_vector_width": 512}


@contextmanager
def our_settings() -> Iterator[None]:
    """64-bit types, and JAX's defaults where a user's would break a kernel or change its numbers.

    They hold for this thread alone.
    """
    with (
        jax.enable_x64(True),
        jax.disable_jit(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.threefry_partitionable(True),
    ):
        yield


def compile_for(
    device: jax.Device, function: Callable[..., Any], *examples: Any, donate: tuple[int, ...] = ()
) -> Callable[..., Any]:
    """The compiled function. Call it under `our_settings`."""
    with our_settings(), jax.default_device(device):
        lowered = jax.jit(function, donate_argnums=donate).lower(*examples)
        return lowered.compile(_CPU_OPTIONS if device.platform == "cpu" else None)
