import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """Check values from high-precision arithmetic and from independent NumPy simulations."""
    return json.loads(Path(__file__).with_name("reference.json").read_text())
