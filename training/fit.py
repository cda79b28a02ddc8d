"""Fit the ranking model on the scorecard's corpus, and judge it on sites that it was not fitted to.

    PYTHONPATH=SCORECARD python training/fit.py [--all-sites] [--write]

Each stage is fitted once for each fold of the sites, without that fold, and once on all. A lesson always meets the
weights that have not seen its site, so the tables that are printed are cross-validated.
"""

import argparse
import gc
import math
import pickle
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import tables
from lessons import all_lessons
from softmax import Choice, fit, write

from monitor.extract.dom import spread
from monitor.induce.labels.noisy import list_traits
from monitor.induce.ranking import Ranking, presence_of
from monitor.scoring import logistic, score, softmax

FOLDS = 5
GONE_SHARE = 0.06  # how often a redesign drops a field
WRONG = 1.3  # what a wrong wrapper counts for in fitting a confidence, where one that only falls short counts 1
MAIN_GONE_SHARE = 0.01  # or its title or link
EVIDENCE = "tree known aligned declared item pages paper role doubt profile label markup phrase list".split()
SOURCES = ["beside", "healthy", "blank", "items"]
FIELDS = {"shrink": 0.3, "sharing": 1.5}
FIELD_KINDS = ("column", "item", "address", "amount")
# Columns have to be shortlisted before anything is fitted.
FIRST_OUTLINE = {
    **{"base.fill": 3, "known.any": 2, "declared.any": 2, "label.cues": 1, "label.own": 1, "base.cut": -0.3},
    **{"profile.length": -1, "profile.digits": -2, "profile.kind_differs": -1, "markup.link": -0.5, "markup.far": -1},
}
TASKS = ["repair", "discover", "learn"]


class FieldChoice(NamedTuple):
    choice: Choice
    left_when_gone: list[bool]  # the columns that would remain without the field, once the others have theirs
    is_gone: bool
    fill: float
    gone_share: float

    @property
    def is_of_repair(self):
        return self.choice.kind in FIELD_KINDS

    def presence(self, weights):
        """Whether the best column is the field: as the page is, and as it would be without the field."""
        choice = self.choice
        scores = [score(weights[choice.kind], option) for option in choice.options]
        cases = (True, choice.right, 1), (False, self.left_when_gone, 1 if self.is_gone else self.gone_share)
        for present, among, share in cases:
            if places := [at for at, is_among in enumerate(among) if is_among]:
                best = max(places, key=scores.__getitem__)
                options = [presence_of(choice.options[best], scores[best], self.fill), {}]
                yield Choice(
                    f"{choice.kind} present", choice.site, options, [present, not present], choice.weight * share
                )


def prepare(lesson, _):
    return lesson.prepared()


def list_buckets(lesson, weights):
    if lesson.kind != "discover":
        return []
    task, truth = lesson.task(weights)
    firsts = [task.index.nodes[spots[0]] for spots in truth.spots]
    return list(list_traits(firsts, task.index)) if firsts else []


def outlines_and_columns(lesson, weights):
    task, truth = lesson.task(weights)
    if not truth.rows:
        return []
    if not lesson.has_list:
        return list(_columns(lesson, task, truth, task.kept))
    qualities = {group: truth.quality(group) for group in task.groups()}
    best = max(qualities.values(), default=0)
    right = [quality >= max(0.85, best - 0.05) for quality in qualities.values()]
    outlines = lesson.choice(f"{lesson.kind} outline", list(map(task.outline, qualities)), right)
    fullest = max(qualities, key=lambda group: (qualities[group], sum(node.size for node in group)), default=None)
    return [outlines, *(_columns(lesson, task, truth, fullest) if best >= 0.7 else ())]


def _columns(lesson, task, truth, group):
    columns = Ranking(task, {}).columns_of(group)
    shortlists = {target: target.shortlist(columns) for target in task.targets}
    for target, shortlist in shortlists.items() if lesson.kind == "repair" else ():
        possible = target.possible(columns)
        good = list(filter(None, truth.right_columns(target.name, possible))) if possible else []
        if good and len(possible) > len(shortlist):
            options = list(dict.fromkeys([*good[:5], *shortlist, *spread(possible, 40)]))
            yield lesson.choice("column outline", list(map(target.outline, options)), [c in good for c in options])
            shortlist += good[:1] * set(good).isdisjoint(shortlist)
    rights = {target: truth.right_columns(target.name, possible) for target, possible in shortlists.items()}
    leads = {}
    for target, possible in shortlists.items():
        good = list(filter(None, rights[target]))
        if lesson.kind == "repair" or target.name in truth.rows[0]:  # otherwise the page may have it, unlabelled
            taken = [column for other in rights if other is not target for column in rights[other][:2] if column]
            left = [_would_remain(column, good, taken) for column in possible]
            options = [target.features(column, leads) for column in possible]
            choice = lesson.choice(target.choice, options, [column in good for column in possible])
            gone_share = MAIN_GONE_SHARE if lesson.kind == "repair" and target.is_main else GONE_SHARE
            yield FieldChoice(choice, left, rights[target] == [None], target.fill, gone_share)
        elif target.name == "title":  # only the link is labelled, so take the title to be its text
            links = [column.links for column in rights[task.targets[1]] if column]
            good = [column for column in possible if column.links in links]
        if good:
            leads[target.name] = good[0]


def _would_remain(column, good, taken):
    half = len(column.cell_set) / 2
    for other in good:
        alike = sum(bool(a and b) and (a in b or b in a) for a, b in zip(column.texts, other.texts))
        if alike > half or column.first.element is other.first.element:
            return False
    return not any(len(column.cell_set & other.cell_set) > half for other in taken)


def lists(lesson, weights):
    if not lesson.has_list or (lesson.case.suite == "steady" and lesson.scored):
        return []
    task, truth = lesson.task(weights)
    ranking = Ranking(task, weights)
    readings = ranking.rank(ranking.shortlist(task.groups()))
    qualities = [truth.quality(reading.group) for reading in readings]
    right = [quality >= max(0.88, max(qualities) - 0.05) for quality in qualities]
    options = [*(reading.features for reading in readings), task.nothing()]
    return [lesson.choice(f"{lesson.kind} list", options, [*right, not any(right)])]


def result(lesson, weights):
    return lesson.result(weights)


class Fitting:
    def __init__(self, pool, lessons, ablation):
        self.pool, self.lessons, self.ablation = pool, lessons, ablation
        start = {f"{task} confidence": {"chance.all": 1.0} for task in TASKS} | {"column outline": FIRST_OUTLINE}
        self.weights = [defaultdict(dict, start) for _ in range(FOLDS + 1)]  # the last has seen every site

    def unseen(self, site):
        return self.weights[zlib.crc32(site[::-1].encode()) % FOLDS]

    def each(self, job):
        return self.pool.starmap(job, [(lesson, self.unseen(lesson.case.site)) for lesson in self.lessons], 4)

    def gathered(self, job):
        return [item for items in self.each(job) for item in items]

    def fit(self, choices, **settings):
        folds = ([choice for choice in choices if self.unseen(choice.site) is not each] for each in self.weights)
        jobs = [self.pool.apply_async(fit, (fold,), settings) for fold in folds] if choices else []
        for weights, job in zip(self.weights, jobs):
            weights.update(job.get())

    def ablate(self, label, choices, **settings):
        """How often the best option is right, refitted without each kind of evidence in turn."""
        choices = [choice for choice in choices if any(choice.right) and not choice.site.startswith("made-up")]
        for kind in ["nothing", *EVIDENCE] if self.ablation and choices else ():
            fewer = [
                c._replace(options=[{n: v for n, v in o.items() if not n.startswith(kind)} for o in c.options])
                for c in choices
            ]
            trial = Fitting(self.pool, [], False)
            trial.fit(fewer, **settings)
            chances = [softmax([score(trial.unseen(c.site)[c.kind], each) for each in c.options]) for c in fewer]
            right = sum(c.right[each.index(max(each))] for c, each in zip(fewer, chances)) / len(fewer)
            loss = -sum(math.log(sum(compress(each, c.right))) for c, each in zip(fewer, chances)) / len(fewer)
            print(f"{label} without {kind}: {right:.1%} of {len(fewer)}, log loss {loss:.3f}", flush=True)

    def run(self):
        self.lessons = self.each(prepare)
        if buckets := Counter(self.gathered(list_buckets)):
            for weights in self.weights:
                weights["list prior"] = {
                    name: round(math.log(2 * n / buckets.total()), 2) for name, n in buckets.items()
                }
        choices = self.gathered(outlines_and_columns)
        fields = [each for each in choices if isinstance(each, FieldChoice)]
        self.fit([c for c in choices if isinstance(c, Choice) and c.kind == "column outline"], shrink=0.2)
        for family in ({"repair"}, {"discover", "learn"}):
            self.fit(
                [c for c in choices if isinstance(c, Choice) and c.kind.split()[0] in family], shrink=0.2, sharing=0.3
            )
            ours = [f for f in fields if f.is_of_repair == ("repair" in family)]
            self.fit([field.choice for field in ours], **(FIELDS if "repair" in family else {"shrink": 0.15}))
            presence = [choice for field in ours for choice in field.presence(self.unseen(field.choice.site))]
            self.fit(
                presence,
                shrink=0.06 if "repair" in family else 0.3,
                sharing=2,
                trusted="chance|doubt|role.main$|declared.as_before|item.agrees",
            )
        repaired = [field.choice for field in fields if field.is_of_repair]
        self.ablate("fields", repaired, **FIELDS)
        choices = self.gathered(lists)
        self.choices = fields, choices
        self.ablate("lists", [choice for choice in choices if choice.kind == "repair list"], shrink=0.4)
        for family in ({"repair"}, {"discover", "learn"}):
            self.fit([choice for choice in choices if choice.kind.split()[0] in family], shrink=0.4, sharing=0.3)

    def judge(self):
        """Each lesson with its result. How sure a result may be is fitted on the way."""
        results = list(zip(self.lessons, self.each(result)))
        judged = [(lesson, each) for lesson, each in results if each.candidate]
        sure = (
            lesson.choice(
                f"{lesson.kind} confidence",
                [r.candidate.features, {}],
                [r.sound, not r.sound],
                WRONG if r.score.verdict == "wrong" else 1,
            )
            for lesson, r in judged
        )
        self.fit(list(sure), shrink=1, trusted="chance.all")
        for lesson, each in judged:
            odds = score(self.unseen(lesson.case.site)[f"{lesson.kind} confidence"], each.candidate.features)
            each.candidate = replace(each.candidate, confidence=logistic(odds))
        return results


def print_without_sources(fitting, results):
    """The scorecard's redesigns and the made-up ones, judged again with one source withheld and the same weights."""
    for source in SOURCES:
        having = [
            (lesson, each)
            for lesson, each in results
            if lesson.kind == "repair" and not lesson.portable and getattr(lesson.sources, source)
            if lesson.case.suite not in ("extra", "steady", "no-records", "stranger")
        ]
        jobs = [(replace(lesson, without=(source,)), fitting.unseen(lesson.case.site)) for lesson, _ in having]
        withheld = list(zip((lesson for lesson, _ in jobs), fitting.pool.starmap(result, jobs, 4)))
        print(f"{source}: {tables.summary(having)}; without it: {tables.summary(withheld)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="*", help="repair, or discover and learn; default: all")
    parser.add_argument("--all-sites", action="store_true", help="fit on the sites that are set aside too")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights of these tasks")
    parser.add_argument("--ablation", action="store_true", help="leave out each kind of evidence in turn")
    parser.add_argument("--keep", type=Path, help="pickle the folds' weights and each lesson's result into this file")
    args = parser.parse_args()
    lessons = [lesson for lesson in all_lessons(args.all_sites) if lesson.kind in (args.tasks or TASKS)]
    gc.freeze()
    gc.set_threshold(50_000)
    with Pool() as pool:
        fitting = Fitting(pool, lessons, args.ablation)
        fitting.run()
        args.keep.with_suffix(".w").write_bytes(pickle.dumps((fitting.weights, fitting.lessons)))
        results = fitting.judge()
        if args.ablation:
            print_without_sources(fitting, results)
    tables.print_suites(results)
    tables.print_reliability(results)
    if args.keep:
        args.keep.write_bytes(pickle.dumps((fitting.weights, results)))
        args.keep.with_suffix(".ch").write_bytes(pickle.dumps(fitting.choices))
    if args.write:
        untouched = {f"{task} confidence" for task in TASKS if task not in (args.tasks or TASKS)}
        untouched |= set() if "repair" in (args.tasks or TASKS) else {"column outline"}
        write("induce", {kind: w for kind, w in fitting.weights[-1].items() if kind not in untouched and w})


if __name__ == "__main__":
    main()
