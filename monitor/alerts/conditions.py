"""What of a check is worth an alert."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.changes.diff import Change, Diff, Known, same_currency
from monitor.config.condition import Condition
from monitor.extract.records import LOST, Record
from monitor.store.database import as_json
from monitor.store.rows import Check, SearchState
from monitor.store.workspace import Workspace


def wishes_of(conditions: Sequence[Condition]) -> str:
    """As a search's state keeps them."""
    return as_json([each.name for each in conditions if each.is_wish])


def fits(workspace: Workspace, change: Change, row: int, condition: Condition) -> bool:
    """For the conditions that are about a change itself. The row is that of its record."""
    if not condition.is_met_by(change.record):
        return False
    if condition.drop_percent:
        return _drop(workspace, change, row, condition) >= condition.drop_percent
    if condition.is_threshold:
        return change.kind == "removed" and "kinds" in condition.model_fields_set and "removed" in condition.kinds
    is_about_its_field = change.kind != "changed" or condition.field in (None, *change.fields)
    return change.kind in condition.kinds and is_about_its_field


def _drop(workspace: Workspace, change: Change, row: int, condition: Condition) -> float:
    """In percent, from the last number that the item had."""
    name = condition.number_field or ""
    if change.kind not in condition.kinds or not (change.kind == "new" or name in change.fields):
        return 0
    before = change.before
    if before is None or condition.number_of(before) is None:
        before = workspace.records.last_with_number(row, name)
    was = before and same_currency(before, change.record, name) and condition.number_of(before)
    return round(100 * (was - (condition.number_of(change.record) or 0)) / was, 6) if was else 0


def is_worth_telling(wish: Condition, before: Record | None, record: Record) -> bool:
    """Of a record that has come to meet it. An amount in another currency has not really moved."""
    if before is None:
        return "new" in wish.kinds
    name = wish.number_field
    return "changed" in wish.kinds and (not name or bool(wish.currency) or same_currency(before, record, name))


@dataclass(frozen=True)
class News:
    """Of a check whose records have just been stored."""

    workspace: Workspace
    check: Check
    was: SearchState
    diff: Diff
    changes: Sequence[Change]  # those that no other search has told of
    rows: Mapping[int, int]  # of the stored records, by their id()
    item_fields: Collection[str]

    def under(self, conditions: Sequence[Condition]) -> tuple[list[Change], list[Record]]:
        """The changes to announce, and the records that meet a condition without having changed."""
        if self.was.conditions != wishes_of(conditions):
            self.workspace.matches.keep_only(self.check.site, [each.name for each in conditions])
        if not conditions:
            return list(self.changes), []
        matching = {known.id: known for each in conditions if each.is_wish for known in self._newly_matching(each)}
        told = [
            change
            for change in self.changes
            if self.rows[id(change.record)] in matching or any(self._fits(change, each) for each in conditions)
        ]
        for change in told:
            matching.pop(self.rows[id(change.record)], None)
        unchanged = [each.record for each in matching.values()]
        if self.was.records is None:  # to a search's first check, all is new
            return [*told, *(Change("new", record) for record in unchanged)], []
        return told, unchanged

    def _fits(self, change: Change, condition: Condition) -> bool:
        is_awaited = self._is_awaited(change.record, condition)
        return not is_awaited and fits(self.workspace, change, self.rows[id(change.record)], condition)

    def _newly_matching(self, wish: Condition) -> Iterator[Known]:
        """Records that have come to meet it, or have gone further past its limit than was announced."""
        matches, site = self.workspace.matches, self.check.site
        # What an earlier release has announced is not known, so its matches are only noted.
        is_inherited = self.was.conditions is None and self.was.records is not None
        is_fresh = not is_inherited and as_json(wish.name) not in (self.was.conditions or "")
        if not (is_inherited or is_fresh or self.diff.stored):
            return
        announced = matches.of(site, wish.name)
        for known in self._listed:
            is_stored = known.id in self._replaced
            record = known.last_seen
            if not (is_inherited or is_fresh or is_stored) or self._is_awaited(record, wish):
                continue
            if not wish.is_met_by(record):
                if known.item in announced:
                    matches.remove(site, wish.name, known.item)
                continue
            number = wish.number_of(record)
            is_first = known.item not in announced or known.id in self._arrived
            if is_first or wish.is_further(number, announced[known.item]):
                matches.add(self.check, wish.name, known.item, number)
                if is_fresh or (is_stored and self._is_news(known, wish, is_inherited)):
                    yield known

    def _is_news(self, known: Known, wish: Condition, is_inherited: bool) -> bool:
        was = self._replaced[known.id]
        before = None if was is None or was.record.is_ad or self._is_unread(was.last_seen) else was.last_seen
        was_known = is_inherited and before and wish.is_met_by(before)
        if before and was_known and not wish.is_further(wish.number_of(known.record), wish.number_of(before)):
            return False
        return is_worth_telling(wish, before, known.record)

    def _is_awaited(self, record: Record, wish: Condition) -> bool:
        """Its own page may yet have a word that rules it out."""
        return wish.is_wish and bool(wish.excludes) and self._is_unread(record)

    def _is_unread(self, record: Record) -> bool:
        return bool(self.item_fields) and all(record.notes.get(name) == LOST for name in self.item_fields)

    @cached_property
    def _listed(self) -> list[Known]:
        known = self.workspace.records.in_view(self.check.site, self.check.keyword)
        return [each for each in known if not (each.misses or each.record.is_ad)]

    @cached_property
    def _replaced(self) -> dict[int, Known | None]:
        """By the row of each stored record, its state until now."""
        return {self.rows[id(record)]: was for was, record in self.diff.stored}

    @cached_property
    def _arrived(self) -> set[int]:
        """The rows of the items that are new to the site, or back."""
        return {self.rows[id(change.record)] for change in self.changes if change.kind == "new"}
