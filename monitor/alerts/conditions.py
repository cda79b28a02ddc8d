"""Which changes are worth an alert."""

from collections.abc import Sequence

from monitor.changes.diff import Change
from monitor.config.condition import Condition


def worth_telling(change: Change, conditions: Sequence[Condition]) -> bool:
    return not conditions or any(condition.holds(change) for condition in conditions)


def newly_within_limits(quiet: Sequence[Change], conditions: Sequence[Condition]) -> list[Change]:
    """Of what a baseline or a repair keeps quiet about, what someone with a price limit is waiting for."""
    limits = [each.model_copy(update={"kinds": ("new", "changed")}) for each in conditions if each.is_limit]

    def crosses(change: Change, limit: Condition) -> bool:
        return limit.holds(change) and not (change.before and limit.holds(Change("new", change.before)))

    return [change for change in quiet if any(crosses(change, limit) for limit in limits)]
