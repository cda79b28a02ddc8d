"""The scorecard's suites, with each page read by the models that were fitted without its site.

make fit PAGES=PAGES FOLDS=FOLDS
PYTHONPATH=PAGES/scorecard:. python benchmarks/cross_validated.py PAGES FOLDS [SUITE ...] [-v]
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import judge
import score
import web
from product import Outcome
from scorecard_cases import lesson_of, page_of, scorecard_cases

from monitor import scoring
from monitor.config.site import DEFAULT_THRESHOLD
from monitor.extract.records import extract
from monitor.interpret import creation
from monitor.interpret.labels.annotators import Annotator
from monitor.pages.page import Page
from monitor.verify.drafting import Circumstances, discovered, for_any_address, summary, try_out
from training.folds import fold_of, in_parallel
from training.samples import shop_of, web_lists

PREVIEWS = ("whole-list", "list-price", "item", "text")
FIRST_WRAPPERS = ("discover", "learn", "cross-site")
REPAIRS = tuple(each for each in score.SUITES if each not in FIRST_WRAPPERS)
SITE = Circumstances("site")


def leave_out(site, folds):
    """Make the models of the site's fold the ones that this process uses."""

    def model(_, kind):
        path = folds / str(fold_of(site)) / scoring.file_name(kind)
        return scoring.Model(**json.loads(path.read_text())) if path.exists() else scoring.shipped(kind)

    loaded = {}
    scoring.Models.__missing__ = lambda models, kind: loaded.get(kind) or loaded.setdefault(kind, model(models, kind))


def preview(html, site, folds):
    leave_out(site, folds)
    saved = Page(judge.PAGE_URL, html)
    page = replace(saved, url=saved.base, source=saved.root)
    draft = for_any_address(SITE, [page])
    return summary(draft, page)


class Scorer(web.Scorer):
    def __init__(self, pages, folds):
        super().__init__(pages / "web/open", [], "", pages)
        self._sites = {sample.name: sample.site for sample in web_lists(pages)}
        self._folds = folds

    def previews(self, name):
        if name not in self._previews:
            rows = self.chosen(name)
            calls = [(row["html"], self._sites.get(row["page"], shop_of(row["host"])), self._folds) for row in rows]
            self._previews[name] = list(zip(rows, in_parallel(preview, calls)))
        return self._previews[name]


def first_wrapper(case, folds):
    """Each site is on its own here, so `cross-site` lacks the phrases that the other sites share."""
    leave_out(case.site, folds)
    pages = list(map(page_of, case.before))
    titles = Annotator()
    titles.add_entries(case.dictionary)
    draft = (
        try_out(SITE, pages, creation.learn(pages, {"title": titles})) if case.dictionary else discovered(SITE, pages)
    )
    records = [] if draft.refusal else extract(draft.wrapper, page_of(case.page)).records(None)
    found = judge.score([each.values for each in records if not each.is_ad], case.page, case.fields)
    return found.verdict, f"{case.name}: P={found.precision:.2f} R={found.recall:.2f} {draft.refusal}"


def repair(case, folds):
    leave_out(case.site, folds)
    verdict = lesson_of(case).verdict(DEFAULT_THRESHOLD)
    records = [{name: each.values[name] for name in case.fields} for each in verdict.records]
    is_rewritten = bool(verdict.attempt and verdict.attempt.outcome == "applied")
    found = judge.score(records, case.page, case.fields)
    proposal = verdict.attempt and verdict.attempt.repair
    note = f"{case.name}: {verdict.status}, P={found.precision:.2f} R={found.recall:.2f}"
    confidence = f", confidence {proposal.candidate.confidence:.2f}" if proposal else ""
    return score.verdict_of(case, Outcome(status=verdict.status, rewritten=is_rewritten), found), note + confidence


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("suites", nargs="*", default=[*PREVIEWS, *FIRST_WRAPPERS, *REPAIRS])
    parser.add_argument("-v", "--verbose", action="store_true", help="list each case that is not right")
    args = parser.parse_args()
    scorer = Scorer(args.pages, args.folds)
    every = scorecard_cases(args.pages)
    for suite in args.suites:
        if suite in PREVIEWS:
            judged = list(getattr(scorer, suite.replace("-", "_"))())
        else:
            judged = in_parallel(
                repair if suite in REPAIRS else first_wrapper,
                [(case, args.folds) for case in every if case.suite == suite],
            )
        for verdict, note in judged if args.verbose else ():
            if verdict != "right":
                print(f"  {verdict} {note}")
        counts = Counter(verdict for verdict, _ in judged)
        print(
            f"{suite:12}{len(judged):5} cases",
            *(f"{counts[each] / len(judged):6.1%} {each}" for each in web.VERDICTS),
            flush=True,
        )


if __name__ == "__main__":
    main()
