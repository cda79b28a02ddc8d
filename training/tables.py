"""The tables that fit.py prints."""

import itertools
from collections import Counter, defaultdict

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.induce.creation import CONFIDENT

_FITTING = {"empty": {"empty"}, "blocked": {"blocked", "broken"}, "emptied": {"empty", "broken"}}


def verdict(lesson, result, threshold):
    """As the scorecard would judge it."""
    case, threshold = lesson.case, threshold if lesson.kind == "repair" else CONFIDENT
    if result.candidate and result.candidate.confidence >= threshold and result.status != "ok":
        return "wrong" if case.suite in ("steady", "no-records") and lesson.kind == "repair" else result.score.verdict
    fitting = _FITTING.get(case.page.kind, {"ok", "degraded"})
    return (
        "partial"
        if result.unrepaired.verdict == "right" and result.status not in fitting
        else result.unrepaired.verdict
    )


def summary(results):
    verdicts = Counter(verdict(lesson, result, DEFAULT_THRESHOLD) for lesson, result in results)
    return f"{verdicts['right']} right and {verdicts['wrong']} wrong of {verdicts.total()}"


def print_suites(results):
    rows = defaultdict(Counter)
    for lesson, result in results:
        is_further = lesson.kind == "repair" and lesson.case.suite != "extra" and not lesson.portable
        if lesson.scored or is_further:
            row, judged = rows[lesson.case.suite], verdict(lesson, result, DEFAULT_THRESHOLD)
            row.update(["cases", judged])
            row.update(best=bool(result.candidate and result.score.verdict == "right"), ms=1000 * result.seconds)
            if result.holds is not None and judged == "right":
                row.update(tried=1, held=result.holds)
    print(f"{'suite':18}{'cases':>6}{'right':>8}{'wrong':>8}{'best is right':>15}{'CPU ms':>8}{'holds':>8}")
    for suite, row in sorted(rows.items()):
        right, wrong, best, ms = (row[name] / row["cases"] for name in ("right", "wrong", "best", "ms"))
        holds = f"{row['held'] / row['tried']:8.1%}" if row["tried"] else ""
        print(f"{suite:18}{row['cases']:6}{right:8.1%}{wrong:8.1%}{best:15.1%}{ms:8.0f}{holds}")


def print_reliability(results):
    proposals = [r for lesson, r in results if lesson.scored and lesson.kind == "repair" and r.candidate]
    edges = [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01]
    print(f"\n{'confidence':14}{'repairs':>8}{'mean':>7}{'right':>7}{'wrong':>7}")
    for low, high in itertools.pairwise(edges):
        if some := [r for r in proposals if low <= r.candidate.confidence < high]:
            mean, right, wrong = (
                sum(map(part, some)) / len(some)
                for part in (lambda r: r.candidate.confidence, lambda r: r.sound, lambda r: r.score.verdict == "wrong")
            )
            print(f"{low:.2f} to {min(high, 1):.2f}  {len(some):8}{mean:7.2f}{right:7.0%}{wrong:7.0%}")
