"""What a check reports."""

from scipy import stats

import procsim as ps

Check = tuple[str, str, float]  # what was checked, what was found, and its p-value


def by_score(what: str, found: float, expected: float, stderr: float) -> Check:
    score = (found - expected) / stderr
    return what, f"{score:+.2f} standard errors of {stderr:.1e}", 2 * stats.norm.sf(abs(score))


def by_distance(what: str, law: object, exact: object = None) -> Check:
    comparison = ps.compare(law, exact)
    return (
        what,
        f"distance {comparison.distance:.1e}, noise {comparison.noise:.1e}",
        comparison.pvalue,
    )
