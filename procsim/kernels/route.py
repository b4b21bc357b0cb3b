"""Which loop serves the device in use."""

import os
from enum import StrEnum

import jax

from procsim.checks import choose


class Route(StrEnum):
    CPU = "cpu"
    GPU = "gpu"  # XLA's own code, on any accelerator
    MOSAIC = "mosaic"  # the Pallas kernel, on NVIDIA cards from Hopper on


def current_device() -> jax.Device:
    """JAX's default device."""
    chosen = jax.config.jax_default_device
    return chosen if isinstance(chosen, jax.Device) else jax.devices(chosen)[0]


def route_for(device: jax.Device) -> Route:
    """The fastest route for a device, unless the variable PROCSIM_ROUTE names one."""
    if forced := os.environ.get("PROCSIM_ROUTE"):
        return choose(forced, {route.value: route for route in Route}, "PROCSIM_ROUTE")
    if device.platform == "cpu":
        return Route.CPU
    is_cuda = "cuda" in device.client.platform_version
    return Route.MOSAIC if is_cuda and float(device.compute_capability) >= 9 else Route.GPU
