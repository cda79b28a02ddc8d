"""The choices that the engine faces in a lesson, each with its right options."""

from typing import NamedTuple

from softmax import Choice

from monitor.extract.dom import spread
from monitor.induce.labels.noisy import list_traits
from monitor.induce.ranking import Ranking, presence_of
from monitor.scoring import score

GONE_SHARE = 0.06  # how often a redesign drops a field
MAIN_GONE_SHARE = 0.01  # or its title or link
REPAIR_FIELDS = ("column", "item", "address", "amount")


class FieldChoice(NamedTuple):
    choice: Choice
    left_when_gone: list[bool]  # the columns that would remain without the field, once the others have theirs
    is_gone: bool
    fill: float
    gone_share: float

    @property
    def is_of_repair(self):
        return self.choice.kind in REPAIR_FIELDS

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
