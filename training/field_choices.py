"""The choice of a field's column, and whether the field is there at all."""

import math
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from monitor.interpret.ranking import presence_of
from training.models import Choice


class FieldChoice(NamedTuple):
    choice: Choice
    left_when_gone: list[bool]  # the columns that would remain without the field, once the others have theirs
    is_gone: bool
    fill: float
    gone_share: float  # how often a page like this one lacks the field

    def presence(self, models):
        """Yield whether the best column is the field: as the page is, and as it would be without the field."""
        choice = self.choice
        cases = (True, choice.right, 1), (False, self.left_when_gone, 1 if self.is_gone else self.gone_share)
        for is_present, among, share in cases:
            rivals = choice.options if is_present else list(compress(choice.options, among))
            scores = models[choice.kind].scores(rivals)
            scored = compress(zip(scores, rivals), among) if is_present else zip(scores, rivals)
            score, best = max(scored, key=itemgetter(0), default=(-math.inf, None))
            if score > -math.inf:
                options = [presence_of(best, score, self.fill), {}]
                right = [is_present, not is_present]
                yield Choice(f"{choice.kind} present", choice.site, options, right, choice.weight * share)


def field_choices(lesson, shortlists, rights, gone_share):
    """Yield a choice for each target that has right columns, or [None] for a field that the page is known to lack."""
    leads = {}
    for target, right in rights.items():
        columns = shortlists[target]
        good = list(filter(None, right))
        taken = [column for other in rights if other is not target for column in rights[other][:2] if column]
        left = [_would_remain(column, good, taken) for column in columns]
        options = [target.features(column, leads) for column in columns]
        choice = Choice(target.choice, lesson.site, options, [column in good for column in columns], lesson.weight)
        yield FieldChoice(choice, left, right == [None], target.fill, gone_share(target))
        if good:
            leads[target.name] = good[0]


def _would_remain(column, good, taken):
    half = len(column.cell_set) / 2
    for other in good:
        alike = sum(bool(a and b) and (a in b or b in a) for a, b in zip(column.texts, other.texts))
        if alike > half or column.first.element is other.first.element:
            return False
    return not any(len(column.cell_set & other.cell_set) > half for other in taken)
