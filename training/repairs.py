"""Fitting the models of a repair. Each stage meets the models of the stages before it."""

from itertools import pairwise

from monitor.interpret.ranking import Ranking
from monitor.pages.dom import spread
from monitor.scoring import logistic
from training.field_choices import FieldChoice, field_choices
from training.models import Choice, Settings
from training.repair_lessons import all_lessons

SETTINGS = {
    "column outline": Settings(shrink=0.2),
    "repair outline": Settings(shrink=0.2, trees=60),
    "fields": Settings(shrink=0.3, sharing=1.5, trees=80, without_trees=("amount",)),
    "present": Settings(shrink=0.06, sharing=2, trusted="chance|doubt|role.main$|item.agrees"),
    "repair list": Settings(shrink=1, trees=150),
    "repair confidence": Settings(shrink=0.3, trusted="chance.all|list.side_box|markup.stood_beside"),
}
_GONE_SHARE = 0.06  # how often a redesign drops a field
_MAIN_GONE_SHARE = 0.01  # or its title or link


def fit_repairs(pages, folds):
    lessons = all_lessons(pages)
    fit_columns(folds, folds.gathered(outlines_and_columns, lessons))
    folds.fit(folds.gathered(ranked_lists, lessons), SETTINGS["repair list"])
    fit_confidence(folds, folds.gathered(confidence, lessons))


def fit_columns(folds, made):
    for kind in ("column outline", "repair outline"):
        folds.fit([each for each in made if isinstance(each, Choice) and each.kind == kind], SETTINGS[kind])
    fields = [each for each in made if isinstance(each, FieldChoice)]
    folds.fit([each.choice for each in fields if not each.is_gone], SETTINGS["fields"])
    folds.fit(
        [choice for each in fields for choice in each.presence(folds.unseen(each.choice.site))], SETTINGS["present"]
    )


def fit_confidence(folds, choices):
    """Fit it, and print how often the proposals for real sites are right at each level of it."""
    folds.fit(choices, SETTINGS["repair confidence"])
    real = [each for each in choices if not each.site.startswith("made-up")]
    chances = [logistic(folds.unseen(each.site)[each.kind].score(each.options[0])) for each in real]
    for low, high in pairwise([0, 0.3, 0.5, 0.75, 0.9, 0.95, 1]):
        rights = [each.right[0] for each, chance in zip(real, chances) if low < chance <= high]
        print(f"confidence {low} to {high}: {sum(rights)} right of {len(rights)}")


def outlines_and_columns(lesson, models):
    task, truth = lesson.task(models)
    if not truth.rows:
        return []
    if lesson.signature.single:
        return list(_columns(lesson, task, truth, task.kept))
    qualities = {group: truth.quality(group) for group in task.groups()}
    best = max(qualities.values(), default=0)
    right = [quality >= max(0.85, best - 0.05) for quality in qualities.values()]
    outlines = Choice("repair outline", lesson.site, list(map(task.outline, qualities)), right, lesson.weight)
    fullest = max(qualities, key=lambda group: (qualities[group], sum(node.size for node in group)), default=None)
    return [outlines, *(_columns(lesson, task, truth, fullest) if best >= 0.7 else ())]


def _columns(lesson, task, truth, group):
    columns = Ranking(task).columns_of(group)
    shortlists = {target: target.shortlist(columns) for target in task.targets}
    for target, shortlist in shortlists.items():
        possible = target.possible(columns)
        good = list(filter(None, truth.right_columns(target.name, possible)))
        if good and len(possible) > len(shortlist):
            options = list(dict.fromkeys([*good[:5], *shortlist, *spread(possible, 40)]))
            right = [column in good for column in options]
            yield Choice("column outline", lesson.site, list(map(target.outline, options)), right, lesson.weight)
            shortlist += good[:1] * set(good).isdisjoint(shortlist)
    rights = {target: truth.right_columns(target.name, shortlist) for target, shortlist in shortlists.items()}
    yield from field_choices(
        lesson, shortlists, rights, lambda target: _MAIN_GONE_SHARE if target.is_main else _GONE_SHARE
    )


def ranked_lists(lesson, models):
    if lesson.signature.single or lesson.case.suite == "steady":
        return []
    task, truth = lesson.task(models)
    readings = Ranking(task).rank(task.groups())
    qualities = [truth.quality(reading.group) for reading in readings]
    right = [quality >= max(0.88, max(qualities) - 0.05) for quality in qualities]
    options = [*(reading.features for reading in readings), task.nothing()]
    return [Choice("repair list", lesson.site, options, [*right, not any(right)], lesson.weight)]


def confidence(lesson, models):
    outcome = lesson.outcome(models)
    if outcome.candidate is None:
        return []
    right = [outcome.is_sound, not outcome.is_sound]
    return [Choice("repair confidence", lesson.site, [outcome.candidate.features, {}], right, lesson.weight)]
