"""What moves in nearly every record at once, and so says nothing about any of them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from monitor.changes.links import HOST, is_parameter, link_of, moving_parts, tracking_parts
from monitor.changes.passing_time import are_bare_ages, has_only_aged, is_a_span
from monitor.extract.records import Record
from monitor.extract.shapes import look_of
from monitor.extract.wrapper import Field, link_field, title_field
from monitor.fields.date import Date
from monitor.fields.price import Price
from monitor.fields.text import PlainText
from monitor.fields.url import Url
from monitor.pages.lexicon import is_marked

_NEARLY_ALL = 0.7
_FEWEST = 2  # records that do not move together by chance
_STANDSTILL = timedelta(days=1)  # after which a number no longer runs by itself
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*(?:[kKM]\b)?")
_DECIMALS = re.compile(r"\d[.,]\d\d?(?![\dkKM])")
Pairs = Sequence[tuple[Record, Record]]


@dataclass(frozen=True)
class Noise:
    """What a search's checks have shown so far."""

    running: dict[str, datetime] = field(default_factory=dict)  # fields whose numbers run, and when they last did
    link_parts: dict[str, frozenset[str]] = field(default_factory=dict)  # by field, the parts that differ on each load
    text_since: datetime | None = None  # when a page's text, clocks and all, was first read as it last was

    def with_link_parts(self, name: str, parts: Collection[str]) -> "Noise":
        known = self.link_parts.get(name, frozenset())
        return (
            self if known.issuperset(parts) else replace(self, link_parts=self.link_parts | {name: known.union(parts)})
        )

    def learned_from(self, pairs: Pairs, fields: Mapping[str, Field], moment: datetime) -> "Noise":
        """Each pair is one record in two checks."""
        noise = self
        running = {
            name: last
            for name, last in self.running.items()
            if moment - last < _STANDSTILL or is_marked("restless_key", name)
        }
        for name, selector in fields.items():
            texts = [(a.raw[name], b.raw[name]) for a, b in pairs if a.raw.get(name) and b.raw.get(name)]
            moved = [(str(a), str(b)) for a, b in texts if a != b]
            is_running = name in running or (moved and are_bare_ages(name, [str(b) for _, b in texts], len(moved)))
            together = 1 if is_running else max(_FEWEST, _NEARLY_ALL * len(texts))
            if len(moved) < together or name == link_field(fields):
                continue
            if selector.is_a(Url):
                urls = [(a.values.get(name), b.values.get(name)) for a, b in pairs]
                links = [(link_of(a), link_of(b)) for a, b in urls if isinstance(a, str) and isinstance(b, str)]
                noise = noise.with_link_parts(name, moving_parts(links))
            elif selector.is_a(Date):  # its time of day is a clock's, or the site's time zone has changed
                same_day = [(a, b) for a, b in pairs if a.values.get(name) == b.values[name]]
                if sum(a.raw.get(name) != b.raw[name] for a, b in same_day) >= max(together, _FEWEST):
                    running[name] = moment
            elif _may_run(name, fields) and sum(_has_run(name, *each) for each in moved) >= together:
                running[name] = moment
        return replace(noise, running=running)

    def explains(self, name: str, fields: Mapping[str, Field], before: Record, now: Record) -> bool:
        old, new = before.values.get(name), now.values[name]
        if old is None or new is None:
            old, new = before.raw.get(name), now.raw[name]
            return bool(old and new and has_only_aged(old, new))
        if fields[name].is_a(Url):
            first, second = link_of(str(old)), link_of(str(new))
            passing = {*self.link_parts.get(name, ()), *tracking_parts([first]), *tracking_parts([second])}
            if is_marked("picture_field", name):  # it is the same file on another mirror, or in another size
                is_file = "." in first.place[-6:]
                passing |= {HOST, *(part for part in first.differing(second) if is_file and is_parameter(part))}
            return first.differing(second) <= passing
        if fields[name].is_a(Date):
            return old == new and name in self.running
        old, new = str(before.raw[name]), str(now.raw[name])
        if not _may_run(name, fields):
            return False
        return has_only_aged(old, new) or (name in self.running and _has_run(name, old, new))


def _may_run(name: str, fields: Mapping[str, Field]) -> bool:
    """A price, a stock, a date or a title is news, however many of them change at once."""
    is_named = name in ("price", title_field(fields)) or is_marked("stock_field", name)
    field = fields[name]
    return (field.is_a(PlainText) or field.is_number) and not (field.is_a(Price) or is_named)


def _has_run(name: str, before: str, now: str) -> bool:
    """Only whole numbers differ, in a text that is no amount and no date. An id may be made anew in any way."""
    if has_only_aged(before, now) or is_marked("id_key", name) or (is_a_span(before) and is_a_span(now)):
        return True
    is_value = look_of(now).price or _DECIMALS.search(now) or (look_of(now).date and re.search(r"\d{4}|\d[./]\d", now))
    return not is_value and _DIGITS.sub("", before).rstrip("s") == _DIGITS.sub("", now).rstrip("s")
