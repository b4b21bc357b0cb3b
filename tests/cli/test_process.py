"""The command as a process: its imports, its streams, its cache and its device."""

import signal

import jax
import pytest

IMPORTS = """
import sys
from procsim.cli import main

def run(*lines):
    for line in lines:
        main(line.split())
    print("loaded", *sorted({"jax", "matplotlib", "numpy", "pandas", "scipy"} & set(sys.modules)))

run("--help", "table --help", "run --help", "law --help", "list --help", "--version")
run("table ks --n 0", "table ks --n 9 --levels 5", "table no.py:f --n 9", "run no.py:f")
run("run edf --n 9 --plot no/a.png", "run edf --set x", "law kuiper --isf 5")
run("law kuiper", "law kuiper --format json", "list laws")
"""

# A process that a shell starts in the background inherits a deaf ear for Ctrl-C.
INTERRUPTIBLE = """
import runpy, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
runpy.run_module("procsim", run_name="__main__")
"""

CONSTANT = "def f(key):\n    return {}.0\n"


def test_help_and_refusals_import_nothing_heavy_and_law_only_scipy(spawn):
    out, _ = spawn("-c", IMPORTS, LC_ALL="C", PYTHONIOENCODING="ascii").communicate()
    loaded = [line for line in out.splitlines() if line.startswith("loaded")]
    assert loaded == ["loaded"] * 3 + ["loaded numpy scipy"]
    assert "√n·D" in out  # UTF-8, whatever the locale


def test_a_closed_pipe_ends_quietly(spawn):
    with spawn("-m", "procsim", "--help") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_ctrl_c_ends_a_long_run_quietly(spawn):
    with spawn("-c", INTERRUPTIBLE, "table", "ks", "--n", "10", "--reps", "1e13") as process:
        try:
            assert "n = 10" in process.stderr.readline() + process.stderr.readline()
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, out) == (130, "")
    assert all("replicates/s" in line for line in err.splitlines() if line.strip())


def run_new_kernel(command, folder, value):
    (folder / "new.py").write_text(CONSTANT.format(value))
    outcome = command(f"run {folder}/new.py:f --reps 1000 --format json")
    assert outcome.json["rows"][0]["mean"] == value
    return outcome


def test_kernels_are_cached_by_the_command_alone(command, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: tmp_path / "cache")
    before = dict(jax.config.values)
    run_new_kernel(command, tmp_path, 1)
    cached = list((tmp_path / "cache" / "jax").iterdir())
    assert cached
    assert jax.config.values == before
    jax.jit(lambda x: x + 17)(1)
    assert list((tmp_path / "cache" / "jax").iterdir()) == cached


def test_the_users_own_cache_folder_is_used(command, tmp_path):
    before = jax.config.jax_compilation_cache_dir
    jax.config.update("jax_compilation_cache_dir", str(tmp_path / "mine"))
    try:
        run_new_kernel(command, tmp_path, 2)
    finally:
        jax.config.update("jax_compilation_cache_dir", before)
    assert list((tmp_path / "mine").iterdir())


def test_a_cache_that_cannot_be_written_stops_nothing(command, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: tmp_path / "new.py")
    assert "note" not in run_new_kernel(command, tmp_path, 3).err


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="the GPU is in use")
@pytest.mark.parametrize(("visible", "notes"), [("0", 1), ("", 0)])
def test_an_idle_gpu_is_named_unless_the_user_hid_it(
    command, monkeypatch, tmp_path, visible, notes
):
    monkeypatch.setattr("procsim.cli.runtime._NVIDIA_FILES", [tmp_path])
    monkeypatch.setattr(type(jax.config), "jax_platforms", None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    status, _, err = command("table ks --n 10 --reps 1e3")
    assert status == 0
    assert err.count("NVIDIA GPU is present") == err.count("--extra cuda") == notes
