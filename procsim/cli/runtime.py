"""The settings under which the command simulates. The library itself makes none of them."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from procsim.checks import InputError
from procsim.cli.formats import say

_NVIDIA_FILES = [Path("/dev/nvidiactl"), Path("/usr/lib/wsl/lib/libcuda.so")]
_FIX = "install the cuda extra (uv run --extra cuda procsim ..., or pip install '.[cuda]')"


@contextmanager
def simulating() -> Iterator[None]:
    """Kernels are cached, and what a user's code prints stays out of the results."""
    with _compilation_cache(), redirect_stdout(sys.stderr):
        yield


def check_device() -> None:
    """Start JAX's device. Say at once, before a long run, if an NVIDIA GPU is left idle."""
    import jax

    from procsim.kernels.route import current_device

    logging.getLogger("jax._src.xla_bridge").addFilter(_is_not_our_notice)
    try:
        platform = current_device().platform
    except (RuntimeError, AssertionError) as error:
        cause = str(error) or f"it found no {jax.config.jax_platforms}"
        raise InputError(f"JAX cannot start a device: {cause}; for a GPU, {_FIX}") from error
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    wants_cpu = is_hidden or jax.config.jax_platforms == "cpu"
    if platform == "cpu" and not wants_cpu and any(map(Path.exists, _NVIDIA_FILES)):
        say("note", f"an NVIDIA GPU is present but JAX cannot use it, so the CPU runs this; {_FIX}")


def _is_not_our_notice(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith("An NVIDIA GPU may be present")


@contextmanager
def _compilation_cache() -> Iterator[None]:
    import jax
    from jax.experimental.compilation_cache.compilation_cache import reset_cache
    from platformdirs import user_cache_path

    folder = jax.config.jax_compilation_cache_dir or user_cache_path("procsim", False) / "jax"
    ours = {
        "jax_compilation_cache_dir": str(folder),
        # By default JAX keeps only what took a second to compile.
        "jax_persistent_cache_min_compile_time_secs": 0,
        "jax_persistent_cache_min_entry_size_bytes": -1,
    }
    before = {name: getattr(jax.config, name) for name in ours if name.upper() not in os.environ}
    # A cache that cannot be used costs only time, and JAX would say so for every kernel.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    try:
        for name in before:
            jax.config.update(name, ours[name])
        yield
    finally:
        for name, value in before.items():
            jax.config.update(name, value)
        reset_cache()
