"""What makes a record the same item as another."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from monitor.changes.links import Link, distinct_without, is_parameter, link_of, tracking_parts
from monitor.changes.noise import Noise
from monitor.extract.ages import timeless
from monitor.extract.records import Record
from monitor.extract.shapes import look_of, plain
from monitor.extract.wrapper import Field, link_field, title_field
from monitor.fields.date import Date
from monitor.fields.price import Price
from monitor.fields.text import PlainText
from monitor.fields.url import Url

_REFERENCE = re.compile(r"(?=(?:\D*\d){3})(?:\S{4,40}|\D{1,20} \S{0,30}\d)")
_SHORTEST_PROSE = 60  # characters


@dataclass(frozen=True)
class Identity:
    fields: Mapping[str, Field]
    key: Sequence[str] = ()
    single: bool = False  # the page is the record, so it is always the same one
    noise: Noise = field(default_factory=Noise)

    @cached_property
    def link_field(self) -> str | None:
        return link_field(self.fields)

    @cached_property
    def title_field(self) -> str:
        return title_field(self.fields)

    def of(self, record: Record) -> str:
        """A readable name that stays the same from check to check, as far as one record can show."""
        if self.single:
            return "page"
        if self.key:
            return " | ".join(self.comparable(record, name) for name in self.key)
        return self.title(record) or self.comparable(record, self.link_field or "")

    def address(self, record: Record) -> str:
        """By which an item is found again under another name."""
        return "" if self.single or self.key else self.comparable(record, self.link_field or "")

    def title(self, record: Record) -> str:
        return self.comparable(record, self.title_field)

    def link(self, record: Record) -> Link | None:
        url = record.values.get(self.link_field or "")
        return link_of(url) if isinstance(url, str) else None

    def comparable(self, record: Record, name: str) -> str:
        value = record.values.get(name)
        if value is None:
            return timeless(record.raw.get(name) or "")
        if not self.fields[name].is_a(Url):
            return timeless(value) if isinstance(value, str) else str(value)
        link = link_of(str(value))
        link = link.without({*self.noise.link_parts.get(name, ()), *tracking_parts([link])})
        return link.place + "".join(f"&{part}={text}" for part, text in sorted(link.parts) if is_parameter(part))

    def content(self, record: Record) -> tuple[str, ...]:
        """Equal for two readings of a record that has not changed."""
        return tuple(self.comparable(record, name) for name in self.fields)

    def says(self, record: Record) -> str:
        """Its content without its links and counters."""
        names = (name for name, each in self.fields.items() if not each.is_a(Url) and name not in self.noise.running)
        return "\n".join(self.comparable(record, name) for name in names)

    def serial(self, record: Record) -> str:
        """A number, however short, at either end of its link's last step, unless that is from its title."""
        link = self.link(record)
        found = re.search(r"^\d+(?=[-_])|(?<=[-_.])\d+(?=(?:\.\w+)?$)", link.last_step) if link else None
        return found[0] if found and found[0] not in self.title(record) else ""

    def dated_text(self, record: Record) -> Hashable:
        """All but its title and its link, if that has a date and a long text, and the link no number of its own."""
        names = [name for name in self.fields if name not in (self.title_field, self.link_field, *self.noise.running)]
        texts = {name: self.comparable(record, name) for name in names}
        has_date = any(self.fields[name].is_a(Date) and record.values.get(name) for name in names)
        has_prose = any(self.fields[name].is_a(PlainText) and len(texts[name]) > _SHORTEST_PROSE for name in names)
        link = self.link(record)
        return has_date and has_prose and link and not link.number and tuple(texts.values())

    def reference_field(self, records: Sequence[Record]) -> str | None:
        """A column of codes that tells the records apart."""
        for name, each in self.fields.items():
            texts = [record.raw.get(name) or "" for record in records]
            if _may_be_reference(each) and name != self.title_field and all(map(_is_reference, texts)):
                titles = {(text, self.title(record)) for text, record in zip(texts, records)}
                if len(titles) == len(set(texts)) and name not in self.noise.running:
                    return name
        return None

    def once_each(self, records: Sequence[Record]) -> list[Record]:
        """A page may show an item twice, as when it is pinned. The fuller copy stays, in the first one's place."""
        if len({record.raw.get(self.title_field) for record in records}) == len(records):
            return list(records)
        links = [link for record in records if (link := self.link(record))]
        name = self.link_field if links else self.reference_field(records)
        passing = tracking_parts(links)
        kept: list[Record] = []
        places: defaultdict[Hashable, list[int]] = defaultdict(list)
        for record in records:
            link = self.link(record)
            mark = (
                (link.place, link.without(passing).number, self.title(record)) if link else record.raw.get(name or "")
            )
            earlier = next((at for at in places[mark][:20] if mark and self._agree(kept[at], record, passing)), None)
            if earlier is None:
                places[mark].append(len(kept))
                kept.append(record)
            elif _fullness(record) > _fullness(kept[earlier]):
                kept[earlier] = record
        return kept

    def _agree(self, a: Record, b: Record, passing: set[str]) -> bool:
        """A copy may lack a value or cut a text short, and its link may have a parameter more."""
        first, second = self.link(a), self.link(b)
        if first and second and not first.without(passing).is_variant_of(second.without(passing)):
            return False
        for name, each in self.fields.items():
            short, long = sorted((a.raw.get(name) or "", b.raw.get(name) or ""), key=len)
            is_cut = short.endswith(("…", "...")) and long.startswith(short.rstrip(".… "))
            if short and short != long and not each.is_a(Url) and not is_cut:
                return False
        return True


class Sameness:
    """Whether a record from another search or time is the item that one of today's records, of the same name, is."""

    def __init__(self, identity: Identity, todays: Sequence[Record], keyword: str = "") -> None:
        self._identity = identity
        self._todays = todays
        self._keyword = plain(keyword)
        self._is_spare = cache(lambda names: len(self._links) > 1 and distinct_without(self._links, names))

    def holds(self, old: Record, new: Record) -> bool:
        identity = self._identity
        if identity.single or identity.key:
            return True
        first, second = identity.link(old), identity.link(new)
        if not (first and second):
            name = self._reference_field
            return old.raw.get(name) == new.raw[name] if name else identity.says(old) == identity.says(new)
        differing = first.differing(second) - self._passing
        if not differing or first.is_variant_of(second):
            return True
        # Links may carry something of the search that found them.
        return (
            all(map(is_parameter, differing)) and identity.says(old) == identity.says(new) and self._is_spare(differing)
        )

    @cached_property
    def _links(self) -> list[Link]:
        return [link for record in self._todays if (link := self._identity.link(record))]

    @cached_property
    def _passing(self) -> set[str]:
        learned = self._identity.noise.link_parts.get(self._identity.link_field or "", ())
        echoes = (name for link in self._links[:1] for name, value in link.parts if plain(value) == self._keyword != "")
        return {*learned, *tracking_parts(self._links), *filter(is_parameter, echoes)}

    @cached_property
    def _reference_field(self) -> str | None:
        return self._identity.reference_field(self._todays)


def _is_reference(text: str) -> bool:
    look = look_of(text)
    is_quantity = look.price or look.duration or (look.number and not text.isdigit()) or look.date
    return bool(_REFERENCE.fullmatch(text)) and not is_quantity


def _fullness(record: Record) -> tuple[bool, int]:
    return not record.is_ad, sum(len(text) for text in record.raw.values() if text and not look_of(text).address)


def _may_be_reference(field: Field) -> bool:
    return field.is_a(PlainText) or (field.is_number and not field.is_a(Price))
