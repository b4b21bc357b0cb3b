"""The GPU kernel: run on a card if there is one, and otherwise interpreted and lowered."""

import contextlib

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.pallas import mosaic_gpu as plgpu
from oracles import Z
from scipy import stats

from procsim.kernels import mosaic, ordered, walk
from procsim.kernels.elementary import exp2, log2_uniform
from procsim.kernels.route import Route, current_device, route_for
from procsim.kernels.segments import Cut, whole_sample
from procsim.kernels.stream import Stream
from procsim.statistics import STATISTICS
from procsim.statistics.base import terms_of

pytestmark = pytest.mark.usefixtures("x64")

KEY = np.uint32(5), np.uint32(6)


@pytest.fixture
def runnable():
    if route_for(current_device()) is Route.MOSAIC:
        yield contextlib.nullcontext
        return
    if not hasattr(plgpu, "force_gpu_interpret_mode"):
        pytest.skip("this JAX cannot interpret Mosaic kernels")
    # The interpreter works on threads of its own, which see the global setting alone.
    jax.config.update("jax_enable_x64", True)
    yield plgpu.force_gpu_interpret_mode
    jax.config.update("jax_enable_x64", False)


@pytest.fixture
def no_fallback(monkeypatch):
    monkeypatch.setattr(mosaic, "mosaic_works", lambda terms: True)


def statistics(names, route, n, reps, first=2**40):
    chosen = [STATISTICS[name] for name in names]

    def kernel(key, size):
        replicates = jnp.arange(reps, dtype=np.uint64) + first
        totals = ordered.totals(
            Stream(key, route), replicates, size, Cut.for_size(n), terms_of(chosen)
        )
        return jnp.stack([one.from_totals(size, totals) for one in chosen])

    return jax.jit(kernel)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize(
    ("names", "sizes", "reps"), [(STATISTICS, (1, 6, 16, 39), 1024), (["ks", "ad"], (1030,), 100)]
)
def test_kernel_agrees_with_the_xla_loop(names, sizes, reps, runnable):
    kernel, loop = (statistics(names, route, sizes[0], reps) for route in (Route.MOSAIC, Route.CPU))
    for n in np.int64(sizes):
        with runnable():
            actual = np.asarray(kernel(KEY, n))
        np.testing.assert_allclose(actual, loop(KEY, n), rtol=1e-5, atol=1e-5)


@pytest.mark.usefixtures("no_fallback")
def test_a_top_point_next_to_one_keeps_its_digits_in_a_shorter_segment(runnable):
    # The segments have 517 and 516 points, so the upper one starts a turn later.
    names, n, replicate = ["ad", "higher_criticism"], np.int64(1034), 2**40 + 5_233_648
    top_word = Stream(tuple(map(jnp.uint32, KEY))).words(jnp.uint64(replicate), 128, 1)[3]
    assert np.float32(top_word) == 2**32
    kernel, loop = (statistics(names, r, n, 1, replicate) for r in (Route.MOSAIC, Route.CPU))
    with runnable():
        actual = np.asarray(kernel(KEY, n))
    np.testing.assert_allclose(actual, loop(KEY, n), rtol=1e-5, equal_nan=False)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize(("names", "n"), [(STATISTICS, 1024), (["ks", "cvm"], 10**6)])
def test_kernel_lowers_for_cuda(names, n):
    traced = statistics(names, Route.MOSAIC, n, 512).trace(KEY, np.int64(n))
    assert "mosaic_gpu" in traced.lower(lowering_platforms=("cuda",)).as_text()


def test_a_kernel_that_gives_wrong_numbers_is_not_used(runnable, monkeypatch):
    right, wrong = STATISTICS["ks"].terms, STATISTICS["cvm"].terms
    monkeypatch.setattr(mosaic, "mosaic_works", mosaic.mosaic_works.__wrapped__)
    with runnable():
        # The check has to work from inside a trace.
        assert jax.jit(lambda: mosaic.mosaic_works(right))()
    monkeypatch.setattr(mosaic, "mosaic_walk", lambda *arguments: (jnp.zeros(512),))
    with pytest.warns(UserWarning, match="disagrees"):
        assert not mosaic.mosaic_works(wrong)


def test_kernel_refuses_to_run_without_64_bit_types():
    segments = whole_sample(jnp.arange(4, dtype=np.uint64), jnp.int64(4))
    with jax.enable_x64(False), pytest.raises(RuntimeError, match="64-bit"):
        mosaic.mosaic_walk(Stream(KEY), segments, STATISTICS["ks"].terms, 4)


def test_worst_case_hardware_errors_leave_no_detectable_bias(monkeypatch):
    """PTX allows its fast log₂ an error of 2⁻²², and its 2ˣ two units in the last place."""
    names, n, error = ["ks", "cvm", "ad"], np.int64(1024), np.float32(2.0**-22)
    exact = np.asarray(statistics(names, Route.CPU, n, 2**15)(KEY, n))
    step, log = walk.step, jnp.log
    monkeypatch.setattr(walk, "log2_uniform", lambda *arguments: log2_uniform(*arguments) - error)
    monkeypatch.setattr(
        walk, "step", lambda *a, **k: step(*a, **k, exp2=lambda x: exp2(x) * (1 - error))
    )
    monkeypatch.setattr(jnp, "log", lambda x: log(x) + error)
    shifts = np.asarray(statistics(names, Route.CPU, n, 2**15)(KEY, n)) - exact
    assert np.all(abs(shifts).mean(axis=1) > 1e-7)
    standard_errors_at_ten_billion = exact.std(axis=1) / 1e5
    assert np.all(
        abs(shifts.mean(axis=1)) + Z * stats.sem(shifts, axis=1) < standard_errors_at_ten_billion
    )
