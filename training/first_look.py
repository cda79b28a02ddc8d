"""Fitting the models that read a site for the first time. Each stage meets the models of the stages before it."""

import math
from collections import Counter

from monitor.interpret.features.roles import Labelled
from monitor.interpret.labels.noisy import list_traits
from monitor.interpret.ranking import Ranking
from monitor.interpret.readings import confidence_features, kind_options
from monitor.scoring import Model
from training.field_choices import FieldChoice, field_choices
from training.first_lessons import all_lessons
from training.models import Choice, Settings

SETTINGS = {
    "discover outline": Settings(shrink=1, trees=150),
    "learn outline": Settings(shrink=1),
    "title": Settings(shrink=3, word_shrink=1, trees=200),
    "url": Settings(shrink=5, trees=150),
    "price": Settings(shrink=0.5, trees=60),
    "snippet": Settings(shrink=0.5),
    "date": Settings(shrink=0.5),
    "image": Settings(shrink=0.5),
    "labelled": Settings(shrink=0.5),
    "present": Settings(shrink=0.3, sharing=0.1, trusted="chance"),
    "discover list": Settings(shrink=2, trees=60),
    "learn list": Settings(shrink=1),
    "page kind": Settings(shrink=2, trees=200, compares=False),
    "confidence": Settings(shrink=0.3, trusted="chance.all"),
}
_GONE_SHARES = {"title": 0.001, "url": 0.02, "price": 0.03}  # of pages like a labelled one, those that lack the field
_ALWAYS_LABELLED = ("url", "price", "date")  # in a page that is fully labelled


def fit_first_look(pages, folds):
    lessons = all_lessons(pages)
    lists = [lesson for lesson in lessons if lesson.kind == "list"]
    fit_columns(folds, folds.gathered(outlines_and_columns, lists))
    fit_each(folds, folds.gathered(ranked_lists, lists))
    fit_each(folds, folds.gathered(kinds_and_confidence, lessons))


def fit_each(folds, choices):
    for kind in sorted({choice.kind for choice in choices}):
        folds.fit([each for each in choices if each.kind == kind], SETTINGS.get(kind) or SETTINGS[kind.split()[-1]])


def fit_columns(folds, made):
    buckets = Counter(each for each in made if isinstance(each, str))
    for models in folds.models:
        models["list prior"] = Model({name: round(math.log(2 * n / buckets.total()), 2) for name, n in buckets.items()})
    fields = [each for each in made if isinstance(each, FieldChoice)]
    fit_each(
        folds,
        [each for each in made if isinstance(each, Choice)] + [each.choice for each in fields if not each.is_gone],
    )
    presence = [choice for each in fields for choice in each.presence(folds.unseen(each.choice.site))]
    folds.fit(presence, SETTINGS["present"])


def outlines_and_columns(lesson, models):
    """Return the buckets of the right list's traits, the choice among the outlines, and a choice for each field."""
    task, truth = lesson.task(models)
    groups = task.groups()
    if not (truth.rows and groups):
        return []
    right = truth.right_lists(groups)
    outlines = Choice(f"{task.choice} outline", lesson.site, list(map(task.outline, groups)), right, lesson.weight)
    buckets = list_traits([task.index.nodes[spots[0]] for spots in truth.spots], task.index)
    _, best = max(zip(right, groups), key=lambda pair: (pair[0], truth.quality(pair[1])))
    return [*buckets, outlines, *(_columns(lesson, task, truth, best) if truth.quality(best) >= 0.7 else ())]


def _columns(lesson, task, truth, group):
    columns = Ranking(task).columns_of(group)
    targets = [*task.targets, *task.further_targets]
    if not (truth.has(targets[0].name) and columns):
        return []
    known = [
        each for each in targets if truth.has(each.name) or (lesson.is_fully_labelled and each.name in _ALWAYS_LABELLED)
    ]
    shortlists = {target: target.shortlist(columns) for target in known}
    rights = {target: _right_columns(truth, target, shortlist) for target, shortlist in shortlists.items()}
    return list(field_choices(lesson, shortlists, rights, lambda target: _GONE_SHARES.get(target.name, 0.06)))


def _right_columns(truth, target, columns):
    if not columns and truth.has(target.name):
        return []
    if target.name == "price" and not isinstance(target, Labelled):
        return truth.right_prices(columns)
    return truth.right_columns(target.name, columns)


def ranked_lists(lesson, models):
    task, truth = lesson.task(models)
    if not truth.rows:
        return []
    readings = Ranking(task).rank(task.groups())
    right = truth.right_lists([reading.group for reading in readings])
    options = [*(reading.features for reading in readings), task.nothing()]
    return [Choice(f"{task.choice} list", lesson.site, options, [*right, not any(right)], lesson.weight)]


def kinds_and_confidence(lesson, models):
    task, truth = lesson.task(models)
    best = next(iter(Ranking(task).rank(task.groups())), None)
    choices = []
    if not lesson.labelled_field:
        options = kind_options(task, best)
        right = [kind == lesson.kind or (lesson.kind == "obstacle" and kind in ("wall", "outage")) for kind in options]
        choices.append(Choice("page kind", lesson.site, list(options.values()), right, lesson.weight))
    if best and truth.rows:
        is_right = truth.quality(best.group) >= 0.8 and all(_has_right(truth, best, name) for name in task.needed)
        options = [confidence_features(task, best), {}]
        choices.append(
            Choice(f"{task.choice} confidence", lesson.site, options, [is_right, not is_right], lesson.weight)
        )
    return choices


def _has_right(truth, reading, name):
    column = reading.columns[name]
    return not truth.has(name) or (column is not None and truth.right_columns(name, [column]) == [column])
