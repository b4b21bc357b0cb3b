"""Plain NumPy answers, from the textbook formulas. Nothing here imports procsim."""

import numpy as np
from scipy import stats
from scipy.special import rel_entr

# A right product fails one statistical check in about 150,000 at this many standard errors.
Z = 4.5
FALSE_ALARM = 2 * stats.norm.sf(Z)


def edf_statistics(u):
    """All ten statistics of sorted uniforms, along the last axis, on the scale of their limits."""
    n = u.shape[-1]
    i = np.arange(1, n + 1, dtype=u.dtype)
    plus, minus = (i / n - u).max(-1), (u - (i - 1) / n).max(-1)
    cvm = 1 / (12 * n) + ((u - (2 * i - 1) / (2 * n)) ** 2).sum(-1)

    def divergence(p):
        p, t = p.astype(float), u.astype(float)
        return rel_entr(p, t) + rel_entr(1 - p, 1 - t)

    def signed_square(x):
        return x * abs(x) / 2

    areas = signed_square(i / n - u) - signed_square((i - 1) / n - u)
    return {
        "ks": n**0.5 * np.maximum(plus, minus),
        "ks_plus": n**0.5 * plus,
        "ks_minus": n**0.5 * minus,
        "kuiper": n**0.5 * (plus + minus),
        "cvm": cvm,
        "watson": cvm - n * (u.mean(-1) - 0.5) ** 2,
        "ad": -n - ((2 * i - 1) * (np.log(u) + np.log1p(-u[..., ::-1]))).sum(-1) / n,
        "berk_jones": n * np.maximum(divergence(i / n), divergence((i - 1) / n)).max(-1),
        "higher_criticism": (n**0.5 * (i / n - u) / np.sqrt(u * (1 - u))).max(-1),
        "wasserstein": n**0.5 * areas.sum(-1),
    }


def follows(sample, cdf):
    """Whether SciPy's KS test accepts that a sample has a continuous cdf."""
    return stats.ks_1samp(sample, cdf, method="asymp").pvalue > FALSE_ALARM


def same_law(first, second):
    return stats.ks_2samp(first, second, method="asymp").pvalue > FALSE_ALARM
