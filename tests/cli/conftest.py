import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from procsim.cli import main

STUDY = """
import jax
import jax.numpy as jnp
import scipy.stats

import procsim as ps

print("the file is talking")


def uniform(key):
    return {"u": jax.random.uniform(key)}


finished = ps.Experiment(uniform, limits={"u": scipy.stats.uniform()})


def shifted(mean, seed=0):
    def kernel(stream, replicates, mean):
        return {"x": mean + jax.vmap(jax.random.uniform)(stream.keys(replicates))}

    return ps.Experiment.from_kernel(kernel, {"mean": float(mean + seed)})


def largest(key, n, scale=1):
    return scale * jax.random.uniform(key, (n,)).max()


def awkward(key):
    u = jax.random.uniform(key)
    return {
        "=infinite": jnp.where(u < 0.2, jnp.inf, u),
        "lost_&_%": u * jnp.nan,
        "half|*α*": jnp.where(u < 0.5, jnp.nan, u),
        "[path]": u * jnp.arange(9),
    }


def misspelt(key):
    return jax.random.uniform(kee)


def branching(key):
    return 1.0 if jax.random.uniform(key) < 0.5 else 0.0


def fussy(size):
    raise RuntimeError("no such size\\nand more")


def top(u):
    return u[-1]


two_sided = ps.Statistic(top, name="top_$", tail="both")
number = 3
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    (folder / "study.py").write_text(STUDY, encoding="utf-8")
    (folder / "broken.py").write_text("x = 1\ndef f(:\n")
    (folder / "failing.py").write_text("import math\n\nmath.sqrt(None)\n")
    (folder / "leaving.py").write_text("raise SystemExit(0)\n")
    return folder


@pytest.fixture(autouse=True)
def _own_folders(folder, monkeypatch):
    """Users' files are at hand, and the user's cache is a temporary one."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: folder / "cache" / "procsim")
    monkeypatch.setattr("procsim.cli.runtime._NVIDIA_FILES", [])


@pytest.fixture
def command(capsys):
    """Run a command line in this process."""

    def run(line):
        status = main(line.split())
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Start Python on its own, with this checkout on its path."""

    def start(*arguments, **variables):
        root = str(Path(__file__).parents[2])
        return subprocess.Popen(
            [sys.executable, *arguments],
            env=os.environ | {"PYTHONPATH": root} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    return start
