import itertools
import math

import numpy as np
import pytest
from oracles import Z
from scipy import stats

import procsim as ps
from procsim.inference import homogeneity

pytestmark = pytest.mark.filterwarnings("ignore:p-value|Parameter|.*midrank")


def ecdfs(samples):
    pooled = np.concatenate(samples)
    curves = np.array([(np.reshape(x, (-1, 1)) <= pooled).mean(0) for x in samples])
    return curves, np.array([len(x) for x in samples])


def textbook(name, samples):
    curves, n = ecdfs(samples)
    centred, pairs = curves - n @ curves / n.sum(), [*itertools.combinations(range(len(n)), 2)]
    weights = np.array([n[i] * n[j] for i, j in pairs])
    gaps = np.array([curves[i] - curves[j] for i, j in pairs])
    if name == "ad":
        return stats.anderson_ksamp(samples).statistic
    if name == "cvm" and len(n) == 2:
        return stats.cramervonmises_2samp(*samples, method="asymptotic").statistic
    return {
        "ks": np.sqrt(weights @ gaps**2 / weights.sum()).max(),
        "ks_plus": gaps.max(),
        "ks_minus": -gaps.min(),
        "kuiper": np.sqrt(n.sum() * n @ np.ptp(centred, axis=1) ** 2 / weights.sum()),
        "cvm": (n @ centred**2).mean(),
    }[name]


def brute_force(name, samples):
    pooled = np.concatenate(samples)
    labels = np.repeat(range(len(samples)), [len(x) for x in samples])
    values = [
        textbook(name, [pooled[np.equal(order, i)] for i in range(len(samples))])
        for order in set(itertools.permutations(labels.tolist()))
    ]
    return np.mean(np.array(values) >= textbook(name, samples) - 1e-9)


@pytest.mark.parametrize(
    ("x", "y", "statistic", "pvalue"),
    [
        ([2, 5], [7, 8, 11, 13], 1, 2 / 15),
        ([2, 2.5, 6, 9], [2.5, 1, 0.5], 2 / 3, 12 / 35),
        ([3, 3, 3, 3, 8, 8], [3, 8, 8, 8, 8, 8], 1 / 2, 224 / 924),
        ([1, 2], [2, 1], 0, 1),
    ],
)
def test_small_samples_and_ties(x, y, statistic, pvalue):
    result = ps.homogeneity_test(x, y)
    assert (result.statistic, result.pvalue) == pytest.approx((statistic, pvalue), rel=1e-13)
    assert result.stderr == 0


def test_the_far_tail_is_right_in_relative_terms():
    result = ps.homogeneity_test(np.arange(700) / 700, 0.3001 + np.arange(450) / 450)
    assert result.statistic == pytest.approx(0.3014286, abs=5e-8)
    assert result.pvalue == pytest.approx(1.8041e-22, rel=3e-5, abs=0)


@pytest.mark.parametrize(("name", "n"), [("ad", 10), ("ad", 60), ("cvm", 60), ("ks", 400)])
def test_separated_samples_are_not_clipped(name, n):
    result = ps.homogeneity_test(range(n), range(n, 2 * n), statistic=name)
    assert result.pvalue == pytest.approx(2 / math.comb(2 * n, n), rel=1e-10, abs=0)


def test_a_pvalue_that_underflows_is_a_bound():
    result = ps.homogeneity_test(range(600), range(600, 1200))
    assert result.is_bound
    assert 0 < result.pvalue < 1e-250


@pytest.mark.filterwarnings("ignore::procsim.Notice")
@pytest.mark.parametrize("name", ["ks", "ks_plus", "ks_minus", "kuiper", "cvm", "ad"])
def test_exact_pvalues_match_brute_force(name):
    cases = [([1, 2, 6], [3, 4, 5, 7, 8]), ([1, 1, 2, 4, 5], [2, 4, 4])]
    if "_" not in name:
        cases.append(([1, 2], [2, 5, 5], [3, 6]))
    for samples in cases:
        result = ps.homogeneity_test(*samples, statistic=name)
        assert result.statistic == pytest.approx(textbook(name, samples), abs=1e-12)
        assert result.pvalue == pytest.approx(brute_force(name, samples), rel=1e-12)


def test_exact_pvalues_match_scipy():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=300), rng.normal(0.2, size=170)
    for name, side in {"ks": "two-sided", "ks_plus": "greater", "ks_minus": "less"}.items():
        ours, peer = ps.homogeneity_test(x, y, statistic=name), stats.ks_2samp(x, y, side, "exact")
        assert ours.pvalue == pytest.approx(peer.pvalue, rel=1e-9)
        assert (ours.location, ours.sign) == (peer.statistic_location, peer.statistic_sign)
    ours = ps.homogeneity_test(x[:14], y[:11], statistic="cvm")
    assert ours.pvalue == pytest.approx(stats.cramervonmises_2samp(x[:14], y[:11]).pvalue)


def test_a_one_sided_test_says_what_it_is_evidence_for():
    text = repr(ps.homogeneity_test([4, 5, 6], [1, 2, 3], statistic="ks_minus"))
    assert "D⁻ = 1, p = 0.05" in text
    assert "at 3." in text
    assert "y tends to be smaller than x" in text


@pytest.mark.parametrize(("name", "k"), [("ks", 3), ("kuiper", 3), ("cvm", 2), ("ad", 3)])
def test_permutations_agree_with_enumeration(name, k, monkeypatch):
    samples = [[1, 1, 2, 3, 5], [2, 4, 4, 6, 7], [1, 3, 6]][:k]
    exact = ps.homogeneity_test(*samples, statistic=name)
    monkeypatch.setattr(homogeneity, "enumerated", lambda *_: None)
    found = ps.homogeneity_test(*samples, statistic=name, reps=10**5, seed=2)
    assert (found.method, found.reps) == ("permutation, conditional on the ties", 10**5)
    assert abs(found.pvalue - exact.pvalue) < Z * found.stderr


def test_large_samples_are_permuted_and_near_the_limit():
    samples = np.random.default_rng(3).normal(size=(2, 600))
    result = ps.homogeneity_test(*samples, statistic="cvm", reps=4000, seed=3)
    assert result.method == "permutation"
    assert abs(result.pvalue - stats.cramervonmises_2samp(*samples).pvalue) < Z * result.stderr


def test_cvm_says_when_ties_make_it_one_sided():
    with pytest.warns(ps.Notice, match="one direction"):
        ps.homogeneity_test([0] * 8 + [1] * 2, [0] * 45 + [1] * 15, statistic="cvm")


@pytest.mark.parametrize(
    ("samples", "keywords", "words"),
    [
        (([1, 2], [3, math.nan]), {}, r"y\[1\] is missing"),
        (([1, 2], [3], []), {}, r"more\[0\] is empty"),
        (([1, 1], [1, 1]), {}, "every value"),
        (([1, 2], [3, 4], "ad"), {}, "statistic='ad'"),
        (([1, 2], [3]), {"statistic": "ad"}, "at least 4"),
        (([1], [2], [3]), {"statistic": "ks_plus"}, "of 3 samples"),
        (([1, 2], [3]), {"reps": 0}, "reps"),
        ((np.zeros(2 * 10**6), [3]), {}, "2,000,000 observations"),
    ],
)
def test_mistakes_are_named(samples, keywords, words):
    with pytest.raises(ps.InputError, match=words):
        ps.homogeneity_test(*samples, **keywords)
