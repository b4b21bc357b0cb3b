"""The scripts, at their smallest settings."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from oracles import edf_statistics

SCRIPTS = Path(__file__).parents[1] / "scripts"


def script(name, *arguments):
    command = [sys.executable, SCRIPTS / name, *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def test_deep_check():
    lines = script("deep_check.py", "--reps", "2e5", "--large-reps", "10").splitlines()
    passed = sum(line.startswith("ok") for line in lines)
    assert lines[-1] == f"{passed} of {passed} checks passed"
    assert passed > 60


def test_benchmark_times_a_case_beside_its_peers():
    table = script("benchmark.py", "null_tables", "--matching", "1,024", "--seconds", "0.02")
    assert "n = 1,024" in table
    assert table.count("×") == 2


def test_the_numpy_peer_does_the_same_job(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    from benchmarks.null_tables import sorting

    for n in (16, 100):
        u = np.sort(np.random.default_rng(0).random((50, n), np.float32)).astype(float)
        expected = edf_statistics(u)
        found = sorting(np.random.default_rng(0), 50, n)
        np.testing.assert_allclose(found, [expected["ks"], expected["cvm"]], atol=1e-5)
