"""What a condition would have announced, had it been there during a site's latest changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.alerts.conditions import fits, is_worth_telling
from monitor.changes.diff import Change
from monitor.config.condition import Condition
from monitor.store.rows import LoggedChange, State
from monitor.store.workspace import Workspace

_MOST_CHANGES = 1000


@dataclass(frozen=True)
class Rehearsal:
    among: Sequence[LoggedChange]  # oldest first
    told: Sequence[LoggedChange]
    matching: Sequence[State]  # the current records that would be announced once, when it is added


def rehearse(workspace: Workspace, site: str, condition: Condition) -> Rehearsal:
    changes = workspace.listings.changes(site, _MOST_CHANGES)[::-1]
    current = workspace.listings.current(site) if condition.is_wish else ()
    matching = [each for each in current if condition.is_met_by(each.record)]
    return Rehearsal(changes, list(_told(workspace, changes, condition)), matching)


def _told(workspace: Workspace, changes: Sequence[LoggedChange], condition: Condition) -> Iterator[LoggedChange]:
    announced: dict[int, float | None] = {}  # by item, as the table of matches has it
    for logged in changes:
        change = logged.change
        is_match = condition.is_wish and _is_new_match(condition, change, logged.item_id, announced)
        if is_match or fits(workspace, change, logged.record_id, condition):
            yield logged


def _is_new_match(wish: Condition, change: Change, item: int, announced: dict[int, float | None]) -> bool:
    if change.before and wish.is_met_by(change.before):
        announced.setdefault(item, wish.number_of(change.before))
    if change.kind == "removed" or not wish.is_met_by(change.record):
        announced.pop(item, None)
        return False
    number = wish.number_of(change.record)
    if item in announced and not wish.is_further(number, announced[item]):
        return False
    announced[item] = number
    return is_worth_telling(wish, change.before, change.record)
