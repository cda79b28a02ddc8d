"""An item belongs to its site: which one each of a check's records is, and what other searches have told of it."""

from collections.abc import Collection, Sequence
from functools import cache

from monitor.changes.diff import Change, Diff, Known
from monitor.changes.identity import Identity, Sameness
from monitor.extract.records import Record
from monitor.fields.text import PlainText
from monitor.fields.url import Url
from monitor.store.record_states import Records
from monitor.store.rows import Check, State


class Kinship:
    def __init__(
        self,
        store: Records,
        check: Check,
        identity: Identity,
        known: Sequence[Known],
        records: Sequence[Record],
        diff: Diff,
    ) -> None:
        self._store = store
        self._check = check
        self._identity = identity
        self._states_elsewhere = cache(lambda item: store.elsewhere(item, check.keyword))
        self._sameness = Sameness(identity, records, check.keyword)
        self._taken = {each.item for each in known} - {each.item for each in diff.ended}
        self._replaced = {id(record): was.id for was, record in diff.stored if was}
        self._items: dict[int, int | None] = {id(was.record): was.item for was in diff.ended}
        self._items |= {id(record): was.item if was else self._earlier_item(record) for was, record in diff.stored}
        # By the id() of each record to store: its item, and the same state of it that another search has.
        self.of_stored = {id(record): (self._items[id(record)], self._same_state(record)) for _, record in diff.stored}

    def changes_on_the_way(self, changes: Sequence[Change], watched: Collection[str]) -> list[Change]:
        """An item that is new only to this search may have come with another price than the others last saw."""
        typed = [
            name for name, field in self._identity.fields.items() if not (field.is_a(PlainText) or field.is_a(Url))
        ]
        found = []
        for change in changes:
            others = self._elsewhere(change.record) if change.kind == "new" else []
            before = max(others, key=lambda each: each.id).record if others else change.record
            values = ((name, before.values.get(name), change.record.values[name]) for name in typed if name in watched)
            if fields := tuple(name for name, old, new in values if old != new and None not in (old, new)):
                found.append(Change("changed", change.record, before, fields))
        return found

    def is_told_elsewhere(self, change: Change) -> bool:
        """Another search has told of it already, or still has what this one has lost."""
        others = self._elsewhere(change.record)
        if change.kind == "removed":
            return any(other.in_view for other in others)
        newer = (other.record for other in others if other.id > self._replaced.get(id(change.record), 0))
        return any(
            all(other.values.get(name) == change.record.values[name] for name in change.fields) for other in newer
        )

    def _earlier_item(self, record: Record) -> int | None:
        """Each search of one item's page is about another item."""
        identity, check = self._identity, self._check
        keyword = check.keyword if identity.single else None
        for state in self._store.namesakes(check.site, identity.of(record), keyword, identity.address(record)):
            if state.item_id not in self._taken and self._sameness.holds(state.record, record):
                self._taken.add(state.item_id)
                return state.item_id
        return None

    def _same_state(self, record: Record) -> int | None:
        says = self._identity.says
        return next(
            (each.repeats or each.id for each in self._elsewhere(record) if says(each.record) == says(record)), None
        )

    def _elsewhere(self, record: Record) -> list[State]:
        item = self._items.get(id(record))
        return [] if item is None else self._states_elsewhere(item)
