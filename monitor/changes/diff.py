"""New, changed and removed records."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from monitor.changes.identity import Identity, timeless
from monitor.changes.links import same_link
from monitor.extract.records import LOST, Record
from monitor.extract.shapes import look_of, plain
from monitor.extract.values import currency_of, is_currency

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
    record: Record
    misses: int = 0  # complete checks in a row that lacked it
    in_view: bool = True  # not pushed past the last page that is read


@dataclass(frozen=True)
class Rules:
    identity: Identity
    watched: Collection[str]
    baseline: bool = False  # nothing is compared
    complete: bool = True  # every page was read, so what is missing is missing
    cut_off: bool = False  # there were pages past max_pages
    repaired: Collection[str] = ()  # fields whose selector has just been changed
    other_layout: bool = False  # the site served another of its layouts, which may spell values differently


@dataclass
class Diff:
    changes: list[Change] = field(default_factory=list)
    respelled: list[Change] = field(default_factory=list)  # differences that a new selector explains
    stored: list[tuple[Known | None, Record]] = field(default_factory=list)  # new states, and what each replaces
    ended: list[Known] = field(default_factory=list)
    updated: list[Known] = field(default_factory=list)  # only their misses or view


def compare(known: Sequence[Known], records: Sequence[Record], rules: Rules) -> Diff:
    diff = Diff()
    identity = rules.identity
    renamed = bool({identity.link_field, identity.title_field} & set(rules.repaired))
    pairs = identity.match([each.record for each in known], records, respelled=renamed or rules.other_layout)
    in_view = sum(each.in_view for each in known)
    # When a repair leaves most records unrecognised, the new spelling is likelier than a new list.
    unrecognised = renamed and len(records) > 2 and len(pairs) < min(len(records), in_view) / 2
    for place, record in enumerate(records):
        if place in pairs:
            _continued(diff, known[pairs[place]], record, rules)
        else:
            diff.stored.append((None, record))
            (diff.respelled if unrecognised else diff.changes).append(Change("new", record))
    continued = set(pairs.values())
    for place, was in enumerate(known):
        if place not in continued and was.in_view:
            _missing(diff, was, rules, unrecognised)
    return replace(diff, changes=[]) if rules.baseline else diff


def _continued(diff: Diff, was: Known, record: Record, rules: Rules) -> None:
    before = was.record
    names = [name for name in record.values if record.notes.get(name) != LOST]
    is_same = (before.values, before.raw) == (record.values, record.raw)
    differing = [] if is_same else [name for name in names if _differs(name, before, record, rules)]
    if not differing and before.values.keys() == record.values.keys():
        if was.misses or not was.in_view:
            diff.updated.append(Known(was.id, before))
        return
    diff.stored.append((was, record))
    watched = [name for name in differing if name in rules.watched and name in before.values]
    explained = tuple(name for name in watched if _explained(name, before, record, rules))
    if real := tuple(name for name in watched if name not in explained):
        diff.changes.append(Change("changed", record, before, real))
    if explained:
        diff.respelled.append(Change("changed", record, before, explained))


def _differs(name: str, before: Record, now: Record, rules: Rules) -> bool:
    identity = rules.identity
    if name == identity.link_field and not (identity.key or identity.single):
        return bool(before.raw.get(name)) != bool(now.raw[name]) or (
            name in rules.repaired and before.raw.get(name) != now.raw[name]
        )
    if identity.fields[name].type == "url":
        first, second = (each.values.get(name) for each in (before, now))
        return not same_link(first, second) if isinstance(first, str) and isinstance(second, str) else first != second
    if identity.fields[name].type == "price" and not same_currency(before, now, name):
        return True
    return identity.comparable(before, name) != identity.comparable(now, name)


def same_currency(a: Record, b: Record, name: str) -> bool:
    first, second = (currency_of(each.raw.get(name) or "") for each in (a, b))
    return not (first and second) or is_currency(first, second)


def _explained(name: str, before: Record, now: Record, rules: Rules) -> bool:
    if name in rules.repaired or before.notes.get(name) == LOST:
        return True
    was, text = before.raw.get(name) or "", now.raw[name] or ""
    if timeless(was) != was and look_of(was).date and look_of(text).date:  # "2 hours ago" has aged into a date
        return True
    short, long = sorted((plain(was), plain(text)), key=len)
    kind = rules.identity.fields[name].type
    return rules.other_layout and (kind == "url" or not short or (kind == "text" and short.rstrip(".…") in long))


def _missing(diff: Diff, was: Known, rules: Rules, unrecognised: bool) -> None:
    if rules.baseline or unrecognised:
        diff.ended.append(was)
    elif rules.cut_off:
        diff.updated.append(replace(was, misses=0, in_view=False))
    elif not rules.complete:
        return
    elif was.misses + 1 < MISSES_BEFORE_REMOVAL:
        diff.updated.append(replace(was, misses=was.misses + 1))
    else:
        diff.ended.append(was)
        diff.changes.append(Change("removed", was.record))
