"""What each kind of evidence adds to a repair."""

import math
import re
from dataclasses import replace
from itertools import compress

import tables
from folds import Folds
from lessons import result

from monitor.scoring import score, softmax

FEATURES = "tree known aligned item pages paper role doubt profile label markup phrase list".split()
SOURCES = ["beside", "healthy", "items"]


def print_without_features(pool, label, choices, settings):
    """How often the best option is right on real pages, refitted without each kind of feature in turn."""
    choices = [choice for choice in choices if any(choice.right) and not choice.site.startswith("made-up")]
    for kind in ["nothing", *FEATURES]:
        fewer = [choice._replace(options=[_without(kind, each) for each in choice.options]) for choice in choices]
        folds = Folds(pool)
        folds.fit(fewer, **settings)
        chances = [softmax([score(folds.unseen(c.site)[c.kind], each) for each in c.options]) for c in fewer]
        right = sum(c.right[each.index(max(each))] for c, each in zip(fewer, chances)) / len(fewer)
        loss = -sum(math.log(sum(compress(each, c.right))) for c, each in zip(fewer, chances)) / len(fewer)
        print(f"{label} without {kind}: {right:.1%} of {len(fewer)}, log loss {loss:.3f}", flush=True)


def _without(kind, features):
    return {name: value for name, value in features.items() if not name.startswith(kind)}


def print_without_sources(folds, results):
    """The redesigns that have a source, judged again with the same weights and that source withheld."""
    for source in SOURCES:
        having = [
            (lesson, each)
            for lesson, each in results
            if lesson.kind == "repair" and not lesson.portable and getattr(lesson.sources, source)
            if lesson.case.suite not in ("extra", "steady", "no-records", "stranger")
        ]
        lessons = [replace(lesson, without=(source,)) for lesson, _ in having]
        withheld = list(zip(lessons, folds.each(result, lessons)))
        print(f"{source}: {tables.summary(having)}; without it: {tables.summary(withheld)}", flush=True)


def print_without_style(folds, results):
    """Only the made-up shops have it, since the saved pages lack their style sheets."""
    having = [
        (lesson, each)
        for lesson, each in results
        if lesson.kind == "repair" and lesson.case.page.records and "_style=" in lesson.case.page.html
    ]
    lessons = [replace(lesson, case=_unstyled(lesson.case)) for lesson, _ in having]
    withheld = list(zip(lessons, folds.each(result, lessons)))
    print(f"computed style: {tables.summary(having)}; without it: {tables.summary(withheld)}", flush=True)


def _unstyled(case):
    page, *beside = (replace(each, html=re.sub(' _style="[^"]*"', "", each.html)) for each in (case.page, *case.beside))
    return replace(case, page=page, beside=beside)
