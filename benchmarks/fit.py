"""Fit the ranking model on the scorecard's corpus, and judge it on sites that it was not fitted to.

PYTHONPATH=SCORECARD python benchmarks/fit.py [--all-sites] [--write] [--without KIND] [-v]
"""

import argparse
import json
import math
import time
import zlib
from collections import Counter, defaultdict
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import corpus_cases as corpus
from softmax import Choice, fit

from monitor import induce
from monitor.extract.records import extract
from monitor.extract.signature import Observation
from monitor.extract.verify import Weight, verify
from monitor.induce.brief import RepairBrief
from monitor.induce.judgement import Situation, judge
from monitor.induce.model import score
from monitor.induce.ranking import Ranking, presence_of

FOLDS = 5
GONE_SHARE = 0.06  # how often a redesign drops a field
THRESHOLD = 0.8
UNFITTED = defaultdict(dict)


def fold_of(site):
    return zlib.crc32(site[::-1].encode()) % FOLDS


class Lesson:
    """One case, with the signature that the engine has when it meets the page."""

    def __init__(self, case, portable, weight):
        self.case, self.portable, self.weight = case, portable, weight
        self.layout = corpus.wrapper_of(case.wrapper).layouts[0]
        self.signature = None

    def brief(self):
        signature = self.signature.portable() if self.portable else self.signature
        page = corpus.page_of(self.case.page)
        problems = verify(Observation(extract(self.layout, page)), signature)
        brief = RepairBrief(page, self.layout, signature, [p.field for p in problems if p.weight is Weight.FAULT])
        return brief, corpus.Truth(self.case.site, self.case.page, brief.survey)

    def choice(self, kind, options, right, share=1.0):
        return Choice(kind, self.case.site, options, right, self.weight * share)


def sign(lesson):
    return corpus.signature_of(lesson.case)


def outlines_and_columns(lesson):
    brief, truth = lesson.brief()
    if not truth.rows:
        return []
    choices, group = [], brief.kept
    if not lesson.signature.single:
        qualities = {group: truth.quality(group) for group in brief.groups()}
        best = max(qualities.values())
        right = [quality >= max(0.85, best - 0.05) for quality in qualities.values()]
        choices.append(lesson.choice("repair outline", list(map(brief.outline, qualities)), right))
        group = max(qualities, key=qualities.get)
        if best < 0.7:
            return choices
    ranking = Ranking(brief, UNFITTED)
    columns = ranking.columns_of(group)
    rights, leads = {}, {}
    for target in brief.targets:
        possible = target.shortlist(columns)
        rights[target] = truth.right_columns(target.name, possible), possible
    for target, (good, possible) in rights.items():
        options = [target.features(column, leads) for column in possible]
        choice = lesson.choice(target.choice, options, [column in good for column in possible])
        # Which columns would be left if the field were gone, and if the other fields took theirs.
        taken = [
            column for other, (theirs, _) in rights.items() if other is not target for column in theirs[:2] if column
        ]
        spots = {cell.element for column in filter(None, good) for cell in column.cell_set}
        gone = [
            not any(resembles(column, other) for other in filter(None, good[:1]))
            and column.first.element not in spots
            and not any(len(column.cell_set & other.cell_set) > len(column.cell_set) / 2 for other in taken)
            for column in possible
        ]
        choices.append(FieldLesson(choice, gone, good == [None], target.fill))
        if good and good[0]:
            leads[target.name] = good[0]
    return choices


class FieldLesson(NamedTuple):
    choice: Choice
    left_when_gone: list[bool]
    is_gone: bool
    fill: float

    def presence(self, weights):
        """Whether the best column is the field: as the page is, and as it would be without the field."""
        choice = self.choice
        scores = [score(weights[choice.kind], option) for option in choice.options]
        for present, among, share in (
            (True, choice.right, 1),
            (False, self.left_when_gone, 1 if self.is_gone else GONE_SHARE),
        ):
            if ranked := [at for at, among_them in enumerate(among) if among_them]:
                best = max(ranked, key=scores.__getitem__)
                options = [presence_of(choice.options[best], scores[best], self.fill), {}]
                yield Choice(
                    f"{choice.kind} present", choice.site, options, [present, not present], choice.weight * share
                )


def resembles(column, other):
    return (
        sum(bool(a and b) and (a in b or b in a) for a, b in zip(column.texts, other.texts)) > len(column.cell_set) / 2
    )


def lists(lesson, weights):
    if lesson.signature.single or (lesson.case.suite == "steady" and not lesson.portable):
        return []
    brief, truth = lesson.brief()
    ranking = Ranking(brief, defaultdict(dict, weights))
    readings = ranking.rank(ranking.shortlist(brief.groups()))
    qualities = [truth.quality(reading.group) for reading in readings]
    right = [quality >= max(0.88, max(qualities) - 0.05) for quality in qualities]
    options = [reading.features for reading in readings] + [brief.nothing()]
    return [lesson.choice("repair list", options, [*right, not any(right)])]


def outcome(lesson, weights):
    """What a check would publish, given weights that have not seen the site."""
    case = lesson.case
    signature = lesson.signature.portable() if lesson.portable else lesson.signature
    situation = Situation(corpus.wrapper_of(case.wrapper), [signature], THRESHOLD, weights=weights)
    start = time.process_time()
    verdict, proposal = judge(corpus.page_of(case.page), situation)
    result = {"seconds": time.process_time() - start, "status": verdict.finding, "proposal": None}
    result["kept"] = corpus.scored(verdict.records if verdict.sound else [], case.page, case.fields)
    if proposal:
        layout = proposal.candidate.layout
        filled = [name for name in case.fields if not layout.fields[name].lost]
        later = case.later and extract(layout, corpus.page_of(case.later)).records(None)
        result |= {
            "proposal": proposal.candidate,
            "score": corpus.scored(proposal.verdict.records, case.page, case.fields),
            "sound": bool(case.page.records)
            and corpus.scored(proposal.verdict.records, case.page, filled).verdict == "right",
            "holds": case.later and corpus.scored(later, case.later, case.fields).verdict == "right",
            "first": proposal.verdict.records[:1],
        }
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all-sites", action="store_true", help="fit on the sites that are set aside too")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--without", default="-", help="leave out one kind of evidence")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the failures on the sites used for tuning")
    args = parser.parse_args()

    scored, extra, _ = corpus.load()
    cases = [c for c in scored + extra if c.wrapper and (args.all_sites or not corpus.set_aside(c.site))]
    per_site = Counter(case.site for case in cases)
    lessons = [Lesson(case, False, 3 / math.sqrt(per_site[case.site])) for case in cases]
    # A fresh clone has only the portable signature.
    lessons += [Lesson(l.case, True, l.weight / 2) for l in lessons if l.case.suite == "redesign-detail"]
    lessons += [Lesson(l.case, True, l.weight / 2) for l in lessons[::9] if not l.portable]
    start = time.time()
    weights = [{} for _ in range(FOLDS + 1)]  # each without one fold of the sites; the last with all

    def fit_folds(pool, choices, **settings):
        choices = [
            c._replace(options=[{n: v for n, v in o.items() if not n.startswith(args.without)} for o in c.options])
            if args.without != "-"
            else c
            for c in choices
        ]
        jobs = [
            pool.apply_async(fit, ([c for c in choices if fold_of(c.site.split()[0]) != fold],), settings)
            for fold in range(FOLDS + 1)
        ]
        for each, job in zip(weights, jobs):
            each.update(job.get())

    def each_lesson(pool, job):
        return pool.starmap(job, [(lesson, weights[fold_of(lesson.case.site)]) for lesson in lessons], chunksize=8)

    with Pool() as pool:
        for lesson, signature in zip(lessons, pool.map(sign, lessons)):
            lesson.signature = signature
        choices = [choice for some in pool.map(outlines_and_columns, lessons, chunksize=8) for choice in some]
        print("read", round(time.time() - start))
        fields = [each for each in choices if isinstance(each, FieldLesson)]
        fit_folds(pool, [each for each in choices if isinstance(each, Choice)], shrink=0.2)
        fit_folds(pool, [field.choice for field in fields], shrink=0.15, sharing=0.5)
        presence = [choice for field in fields for choice in field.presence(weights[fold_of(field.choice.site)])]
        fit_folds(pool, presence, shrink=0.3, sharing=1, trusted="chance")
        print("fitted", round(time.time() - start))
        list_choices = [choice for some in each_lesson(pool, lists) for choice in some]
        Path("/tmp/lists.pkl").write_bytes(__import__("pickle").dumps(list_choices))
        fit_folds(pool, list_choices, shrink=0.1)
        print("lists", round(time.time() - start))
        for each in weights:
            each["repair confidence"] = {"chance.all": 1.0}
        results = each_lesson(pool, outcome)
        print("outcomes", round(time.time() - start))
        Path("/tmp/results.pkl").write_bytes(
            __import__("pickle").dumps(
                (weights, [(l.case.suite, l.case.name, l.portable, r) for l, r in zip(lessons, results)])
            )
        )
    if args.write:
        (Path(induce.__file__).parent / "weights.json").write_text(
            json.dumps(weights[-1], indent=1, sort_keys=True) + "\n"
        )


if __name__ == "__main__":
    main()
