"""Fit the ranking model on the scorecard's pages, and judge it on sites that it was not fitted to.

    PYTHONPATH=SCORECARD python training/fit.py [--write]

Each stage is fitted once for each fold of the sites, without that fold, and once on all. A lesson always meets the
weights that have not seen its site, so the tables that are printed are cross-validated.
"""

import argparse
import gc
import math
import pickle
from collections import Counter
from dataclasses import replace
from multiprocessing import Pool
from pathlib import Path

import ablation
import choices
import tables
from folds import Folds
from lessons import all_lessons, prepared, result
from softmax import Choice, write

from monitor.scoring import logistic, score

REPAIR, CREATION = ("repair",), ("discover", "learn")  # within each, the weights are drawn towards each other
FIELDS = {REPAIR: {"shrink": 0.3, "sharing": 1.5}, CREATION: {"shrink": 0.15}}
PRESENCE = {REPAIR: 0.06, CREATION: 0.3}
LISTS = {"shrink": 0.4, "sharing": 0.3}
# Columns have to be shortlisted before anything is fitted.
FIRST_OUTLINE = {
    **{"base.fill": 3, "known.any": 2, "label.cues": 1, "label.own": 1, "base.cut": -0.3},
    **{"profile.length": -1, "profile.digits": -2, "profile.kind_differs": -1, "markup.link": -0.5, "markup.far": -1},
}


class Fitting:
    def __init__(self, pool, families):
        self.families = families
        start = {f"{task} confidence": {"chance.all": 1.0} for family in families for task in family}
        self.folds = Folds(pool, start | ({"column outline": FIRST_OUTLINE} if REPAIR in families else {}))

    def of(self, family, made):
        return [each for each in made if isinstance(each, Choice) and each.kind.split()[0] in family]

    def fit_list_prior(self, lessons):
        buckets = Counter(self.folds.gathered(choices.list_buckets, lessons))
        prior = {name: round(math.log(2 * count / buckets.total()), 2) for name, count in buckets.items()}
        for weights in self.folds.weights if prior else ():
            weights["list prior"] = prior

    def fit_fields(self, lessons):
        """Returns the choices of a repair's columns."""
        folds = self.folds
        made = folds.gathered(choices.outlines_and_columns, lessons)
        fields = [each for each in made if isinstance(each, choices.FieldChoice)]
        folds.fit(self.of(["column"], made), shrink=0.2)
        for family in self.families:
            folds.fit(self.of(family, made), shrink=0.2, sharing=0.3)
            ours = [field for field in fields if field.is_of_repair == (family == REPAIR)]
            folds.fit([field.choice for field in ours], **FIELDS[family])
            presence = [choice for field in ours for choice in field.presence(folds.unseen(field.choice.site))]
            trusted = "chance|doubt|role.main$|item.agrees"
            folds.fit(presence, shrink=PRESENCE[family], sharing=2, trusted=trusted)
        return [field.choice for field in fields if field.is_of_repair]

    def fit_lists(self, lessons):
        """Returns the choices of a repair's list."""
        made = self.folds.gathered(choices.lists, lessons)
        for family in self.families:
            self.folds.fit(self.of(family, made), **LISTS)
        return self.of(REPAIR, made)

    def fit_confidence(self, lessons):
        """Returns each lesson with its result."""
        results = list(zip(lessons, self.folds.each(result, lessons)))
        judged = [(lesson, each) for lesson, each in results if each.candidate]
        self.folds.fit([_was_it_right(*pair) for pair in judged], shrink=0.3, trusted="chance.all|list.side_box")
        for lesson, each in judged:
            odds = score(self.folds.unseen(lesson.case.site)[f"{lesson.kind} confidence"], each.candidate.features)
            each.candidate = replace(each.candidate, confidence=logistic(odds))
        return results


def _was_it_right(lesson, made):
    return lesson.choice(f"{lesson.kind} confidence", [made.candidate.features, {}], [made.sound, not made.sound])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["repair", "creation"], help="creation is discovery and learning")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--ablation", action="store_true", help="leave out each kind of evidence in turn")
    parser.add_argument("--keep", type=Path, help="pickle the folds' weights and each lesson's result into this file")
    args = parser.parse_args()
    families = {"repair": [REPAIR], "creation": [CREATION], None: [REPAIR, CREATION]}[args.only]
    lessons = [lesson for lesson in all_lessons() if any(lesson.kind in family for family in families)]
    gc.freeze()
    gc.set_threshold(50_000)
    with Pool() as pool:
        fitting = Fitting(pool, families)
        lessons = fitting.folds.each(prepared, lessons)
        fitting.fit_list_prior(lessons)
        columns, lists = fitting.fit_fields(lessons), fitting.fit_lists(lessons)
        results = fitting.fit_confidence(lessons)
        tables.print_suites(results)
        tables.print_reliability(results)
        if args.keep:
            args.keep.write_bytes(pickle.dumps((fitting.folds.weights, results)))
        if args.write:
            write("induce", {kind: weights for kind, weights in fitting.folds.weights[-1].items() if weights})
        if args.ablation and REPAIR in families:
            ablation.print_without_features(pool, "columns", columns, FIELDS[REPAIR])
            ablation.print_without_features(pool, "lists", lists, LISTS)
            ablation.print_without_sources(fitting.folds, results)
            ablation.print_without_style(fitting.folds, results)


if __name__ == "__main__":
    main()
