"""New, changed and removed records."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Literal

from monitor.changes.clocks import has_only_ticked
from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.changes.noise import Noise
from monitor.changes.respelling import Respelling, differs_only_at_the_edges, is_cut_anew, is_only_uncut, rest_beyond
from monitor.changes.window import Window
from monitor.extract.ages import timeless
from monitor.extract.records import LOST, Record
from monitor.fields.date import Date
from monitor.fields.price import PRICE
from monitor.fields.url import Url

Kind = Literal["new", "changed", "removed"]
MISSES_BEFORE_REMOVAL = 2


@dataclass(frozen=True)
class Change:
    kind: Kind
    record: Record  # as it is now, or as it last was
    before: Record | None = None
    fields: tuple[str, ...] = ()  # those that differ

    def as_json(self) -> dict[str, object]:
        if self.before is None:
            return dict(self.record.values)
        fields = {
            name: {"before": self.before.values.get(name), "after": self.record.values[name]} for name in self.fields
        }
        return {"record": self.record.values, "fields": fields}


@dataclass(frozen=True)
class Known:
    """A record as last stored."""

    id: int
    item: int  # the same for all the states of one item, in all searches
    record: Record
    lapsed: Record | None = None  # the last values of the fields that are lost now
    misses: int = 0  # complete checks in a row that lacked it
    in_view: bool = True  # not pushed past the last page that is read

    @property
    def last_seen(self) -> Record:
        """So that a field which returns with another value is a change."""
        if self.lapsed is None:
            return self.record
        record, lapsed = self.record, self.lapsed
        notes = {name: note for name, note in record.notes.items() if name not in lapsed.values}
        return Record(record.values | lapsed.values, record.raw | lapsed.raw, notes)

    def lapsing_in(self, record: Record) -> Record | None:
        last = self.last_seen
        names = [name for name, note in record.notes.items() if note == LOST and last.raw.get(name)]
        return Record({n: last.values[n] for n in names}, {n: last.raw[n] for n in names}, {}) if names else None


@dataclass(frozen=True)
class Rules:
    identity: Identity
    watched: Collection[str]
    moment: datetime  # of the check
    named: Collection[str] = ()  # fields that a person has asked about, and whose changes are therefore no noise
    baseline: bool = False  # nothing is compared
    reads_further: bool = False  # no check has read the whole list yet, so what follows the known records is not new
    complete: bool = True  # every page was read, so what is missing is missing
    cut_off: bool = False  # there are more pages than were read
    reselected: Collection[str] = ()  # fields that are read with another selector than last time
    edited: Collection[str] = ()  # those of them whose own selector a person has changed
    narrowed: bool = False  # a person has changed which records are read, so those that are missing have not left
    is_redesigned: bool = False  # the page around a text that is watched
    leave_out: Collection[str] = ()  # titles
    page_text: str = ""  # all of it, in plain form, if an earlier release stored the records


@dataclass
class Diff:
    noise: Noise
    changes: list[Change] = field(default_factory=list)
    respelled: list[Change] = field(default_factory=list)  # differences that a new selector explains
    stored: list[tuple[Known | None, Record]] = field(default_factory=list)  # new states, and what each replaces
    ended: list[Known] = field(default_factory=list)
    updated: list[Known] = field(default_factory=list)  # only their misses, their view, their link or their noise


def compare(known: Sequence[Known], records: Sequence[Record], rules: Rules) -> Diff:
    diff = _Comparison(known, records, rules).diff
    return replace(diff, changes=[change for change in diff.changes if not (rules.baseline or change.record.is_ad)])


def same_currency(a: Record, b: Record, name: str) -> bool:
    return PRICE.same(a.raw.get(name) or "", b.raw.get(name) or "")


class _Comparison:
    def __init__(self, known: Sequence[Known], records: Sequence[Record], rules: Rules) -> None:
        self._rules = rules
        identity = rules.identity
        is_renamed = not {identity.link_field, identity.title_field}.isdisjoint(rules.reselected)
        matching = Matching(identity, [each.last_seen for each in known], records, is_renamed)
        pairs = [(known[old].last_seen, records[new]) for new, old in matching.pairs.items()]
        self.diff = Diff(identity.noise)
        self._is_cut_anew = cache(lambda name: is_cut_anew(name, pairs))
        if not rules.reselected:
            noise = identity.noise.with_link_parts(identity.link_field or "", matching.passing)
            self.diff.noise = noise.learned_from(pairs, identity.fields, rules.moment)
        texts = [name for name, each in identity.fields.items() if each.item == "text"]
        if texts and not any(a.raw.get(name) == b.raw[name] for a, b in pairs for name in texts):
            self.diff.noise = replace(self.diff.noise, text_since=rules.moment)
        self._respellings = {
            name: Respelling(name, identity.fields[name], pairs, name in rules.edited, rules.page_text)
            for name in rules.reselected
        }
        # When new selectors leave most records unrecognised, another spelling is likelier than a new list,
        # unless some titles or the links' build are as they were.
        is_other_list = is_renamed and len(pairs) < min(len(records), sum(each.in_view for each in known)) / 2
        if is_other_list and not rules.edited:
            is_title_kept = sum(identity.title(a) == identity.title(b) for a, b in pairs) > 2
            is_other_list = not is_title_kept and self._shapes([each.record for each in known]).isdisjoint(
                self._shapes(records)
            )
        continued = set(matching.pairs.values())
        missing = [was for place, was in enumerate(known) if place not in continued and was.in_view]
        self._window = Window(records if rules.cut_off else (), matching.pairs, rules.moment)
        has_gap = any(self._window.has_lost(was.record) for was in missing)
        last_known = max(matching.pairs, default=-1)
        for place, record in enumerate(records):
            if place in matching.pairs:
                self._continue(known[matching.pairs[place]], record)
                continue
            self.diff.stored.append((None, record))
            has_moved_up = has_gap and self._window.is_at_the_old_end(place)
            if not (has_moved_up or (rules.reads_further and place > last_known)):
                (self.diff.respelled if is_other_list else self.diff.changes).append(Change("new", record))
        copies = self._copies(missing, [before for before, _ in pairs])
        for was in missing:
            is_unwanted = rules.narrowed or was.record.raw.get(identity.title_field) in rules.leave_out
            self._miss(was, quietly=rules.baseline or is_other_list or is_unwanted or was.id in copies)

    def _shapes(self, records: Sequence[Record]) -> set[Hashable]:
        return {link.shape for record in records if (link := self._rules.identity.link(record))}

    def _copies(self, missing: list[Known], staying: list[Record]) -> set[int]:
        """Those that were a second showing of an item that is still there."""
        identity = self._rules.identity
        if not (missing and (identity.link_field or identity.reference_field(staying))):
            return set()
        present = {tuple(record.values.items()) for record in staying}
        return {was.id for was in missing if tuple(was.record.values.items()) in present}

    def _continue(self, was: Known, record: Record) -> None:
        before = was.last_seen
        diff = self.diff
        identity = self._rules.identity
        if was.record.is_ad and not record.is_ad:
            diff.stored.append((was, record))
            diff.changes.append(Change("new", record))
            return
        is_same = (was.record.values, was.record.raw) == (record.values, record.raw)
        moved = [] if is_same else [name for name in record.values if self._has_moved(name, before, record)]
        differing = [name for name in moved if not self._is_noise(name, before, record)]
        if differing or _lost_in(was.record) != _lost_in(record) or was.record.values.keys() != record.values.keys():
            diff.stored.append((was, record))
        elif moved or (not is_same and identity.address(before) != identity.address(record)):
            diff.updated.append(replace(was, record=record, misses=0, in_view=True))
        elif was.misses or not was.in_view:
            diff.updated.append(replace(was, misses=0, in_view=True))
        watched = [name for name in differing if name in self._rules.watched and name in before.values]
        watched = [name for name in watched if identity.fields[name].item != "heading"]  # it only names the text
        explained = tuple(name for name in watched if self._is_respelled(name, before, record))
        if real := tuple(name for name in watched if name not in explained):
            diff.changes.append(Change("changed", record, before, real))
        if explained:
            diff.respelled.append(Change("changed", record, before, explained))

    def _is_own_link(self, name: str) -> bool:
        """The field by which records are told apart, where that is their link."""
        identity = self._rules.identity
        return name == identity.link_field and not (identity.key or identity.single)

    def _has_moved(self, name: str, before: Record, now: Record) -> bool:
        identity = self._rules.identity
        if now.notes.get(name) == LOST:
            return False
        if self._is_own_link(name):
            first, second = identity.link(before), identity.link(now)
            is_retitled = before.raw.get(identity.title_field) != now.raw[identity.title_field]
            return bool(first) != bool(second) or (first != second and (is_retitled or name in self._respellings))
        field = identity.fields[name]
        is_other_clock = field.is_a(Date) and name in self._respellings
        if not (is_other_clock or field.kind.same(before.raw.get(name) or "", now.raw[name] or "")):
            return True
        if before.values.get(name) is None and now.values[name] is None:
            return before.raw.get(name) != now.raw[name]
        return before.values.get(name) != now.values[name]

    def _is_noise(self, name: str, before: Record, now: Record) -> bool:
        fields = self._rules.identity.fields
        old, new = before.raw.get(name) or "", now.raw[name] or ""
        if fields[name].item == "text":
            then = self._rules.identity.noise.text_since
            return then is not None and has_only_ticked(old, new, then, self._rules.moment)
        if old != new and timeless(old) == timeless(new):
            return True
        is_named = name in self._rules.named and not fields[name].is_a(Url)
        return not is_named and self.diff.noise.explains(name, fields, before, now)

    def _is_respelled(self, name: str, before: Record, now: Record) -> bool:
        if before.notes.get(name) == LOST or before.raw.get(name) == now.raw[name]:
            return True
        if self._is_own_link(name) and before.raw.get(name) and now.raw[name]:
            return True
        old, new = before.raw.get(name) or "", now.raw[name] or ""
        if self._rules.is_redesigned and differs_only_at_the_edges(old, new):
            return True
        if is_only_uncut(old, new) or (rest_beyond(old, new) and self._is_cut_anew(name)):
            return True
        return name in self._respellings and self._respellings[name].explains(before, now)

    def _miss(self, was: Known, quietly: bool) -> None:
        diff = self.diff
        if quietly:
            diff.ended.append(was)
        elif self._rules.cut_off and not self._window.has_lost(was.record):
            diff.updated.append(replace(was, misses=0, in_view=False))
        elif not self._rules.complete:
            return
        elif was.misses + 1 < MISSES_BEFORE_REMOVAL:
            diff.updated.append(replace(was, misses=was.misses + 1))
        else:
            diff.ended.append(was)
            diff.changes.append(Change("removed", was.record))


def _lost_in(record: Record) -> set[str]:
    return {name for name, note in record.notes.items() if note == LOST}
