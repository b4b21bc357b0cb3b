"""M-estimators, beside tuned float64 NumPy that does one block on one thread."""

import numpy as np
from benchmarks.harness import Case, numpy_peer, simulation


def mean(rng, reps, n):
    return rng.standard_normal((reps, n)).mean(axis=1)


def median(rng, reps, n):
    return np.partition(rng.standard_normal((reps, n)), n // 2, axis=1)[:, n // 2]


def huber(rng, reps, n, cutoff=1.345):
    """Newton's method from the truth, with no safeguard."""
    x, theta = rng.standard_normal((reps, n)), np.zeros((reps, 1))
    while True:
        z = x - theta
        clipped = z.clip(-cutoff, cutoff)
        step = clipped.sum(axis=1) / np.count_nonzero(clipped == z, axis=1)
        theta += step[:, None]
        if abs(step).max() < 1e-12:
            return theta


def local_cauchy(rng, reps, n):
    """A local maximum only, by Newton's method from the truth: not always the MLE."""
    x, theta = np.tan(np.pi * (rng.random((reps, n)) - 0.5)), np.zeros((reps, 1))
    while True:
        z = x - theta
        weight = 1 / (1 + z * z)
        curvature = 2 * _dot(weight, weight) - weight.sum(axis=1)
        step = _dot(z, weight) / np.maximum(curvature, n / 16)
        theta += step[:, None]
        if abs(step).max() < 1e-8:
            return theta, z, 2 * curvature / n


def cauchy(rng, reps, n):
    """With procsim's proof that the maximum is global. Where that fails it only says so."""
    theta, residuals, curvature = local_cauchy(rng, reps, n)
    least, beaten = np.log(1 + residuals**2).mean(axis=1), np.zeros(reps, bool)
    for side in (1, -1):
        rows, z = np.arange(reps), side * residuals - curvature[:, None]
        while rows.size:
            square = 1 + z * z
            loss = np.log(square)
            room = loss.mean(axis=1) - least[rows]
            beaten[rows] |= room < 1e-9
            going = (room >= 1e-9) & (_dot(loss, z < 0) / n < least[rows])
            rows, z = rows[going], z[going]
            slope = -2 * (z / square[going]).mean(axis=1)
            z -= 4 * (slope + np.sqrt(slope**2 + room[going] / 2))[:, None]
    return theta, beaten


def logistic(rng, reps, n):
    half, theta = rng.logistic(scale=0.5, size=(reps, n)), np.zeros((reps, 1))
    while True:
        score = np.tanh(half - theta)
        step = score.sum(axis=1) / (n - _dot(score, score))
        theta += step[:, None]
        if abs(step).max() < 1e-7:
            return 2 * theta


def _dot(a, b):
    return np.einsum("ij,ij->i", a, b)  # BLAS would start threads of its own


_ARGUMENTS = {
    mean: {"criterion": "mean"},
    median: {"criterion": "median"},
    huber: {"criterion": "huber"},
    cauchy: {"criterion": "mle", "dist": "cauchy"},
    logistic: {"criterion": "mle", "dist": "logistic"},
}
CASES = [
    Case(
        f"m_estimator: {peer.__name__}, n = {n:,}",
        simulation("m_estimator", n=n, **arguments),
        n,
        [numpy_peer(peer, n, n=n)],
    )
    for peer, arguments in _ARGUMENTS.items()
    for n in (100, 10**5)
]
