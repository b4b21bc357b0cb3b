import json
from pathlib import Path

import jax
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """Check values from high-precision arithmetic and from independent NumPy simulations."""
    return json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.fixture
def x64():
    """64-bit types on, as inside the engine, for tests that call kernels directly."""
    with jax.enable_x64(True):
        yield


@pytest.fixture
def compilations():
    """A list that grows by one each time XLA compiles something."""
    events = []

    def record(event, duration, **details):
        if event.endswith("backend_compile_duration"):
            events.append(event)

    jax.monitoring.register_event_duration_secs_listener(record)
    yield events
    jax.monitoring.unregister_event_duration_listener(record)
