"""A change as a person reads it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from monitor.changes.diff import Change, Kind
from monitor.changes.identity import Identity
from monitor.extract.records import Record
from monitor.extract.wrapper import picture_field
from monitor.fields.field_type import Value
from monitor.fields.url import Url


@dataclass(frozen=True)
class ChangeEntry:
    kind: Kind | Literal["matching"]  # a condition, without having changed
    keyword: str
    title: str
    url: str | None
    details: dict[str, str]  # the other fields, as the site wrote them
    differences: dict[str, tuple[str, str]]  # before and after
    values: dict[str, Value] = field(default_factory=dict)
    values_before: dict[str, Value] = field(default_factory=dict)  # of the fields that differ
    picture: str | None = None

    def as_json(self) -> dict[str, object]:
        fields = {
            name: {
                "before": self.values_before.get(name),
                "after": self.values.get(name),
                "before_text": old,
                "after_text": new,
            }
            for name, (old, new) in self.differences.items()
        }
        about = {"kind": self.kind, "keyword": self.keyword or None, "title": self.title, "url": self.url}
        return {**about, "picture": self.picture, "record": self.values, "fields": fields}

    @staticmethod
    def of(identity: Identity, keyword: str, page_url: str | None, told: Change | Record) -> "ChangeEntry":
        """A record without a link of its own leads to its search's page."""
        change = told if isinstance(told, Change) else Change("new", told)
        record, before = change.record, change.before or change.record

        def shown(of: Record, name: str) -> str:
            return str(of.values.get(name) or "") if identity.fields[name].is_a(Url) else of.raw.get(name) or ""

        url = str(record.values.get(identity.link_field or "") or "")
        title = shown(record, identity.title_field)
        apart = (identity.title_field, *change.fields)
        others = [name for name, each in identity.fields.items() if name not in apart and not each.is_a(Url)]
        picture = record.values.get(picture_field(identity.fields) or "")
        return ChangeEntry(
            change.kind if change is told else "matching",
            keyword,
            title or url or "(no title)",
            url if is_web_link(url) else page_url,
            {name: text for name in others if (text := shown(record, name))},
            {name: (shown(before, name), shown(record, name)) for name in change.fields},
            record.values,
            {name: before.values.get(name) for name in change.fields},
            str(picture) if is_web_link(picture) else None,
        )


def is_web_link(url: object) -> bool:
    return isinstance(url, str) and url.lower().startswith(("http://", "https://"))


def escaped_link(url: str) -> str:
    """Without spaces, or signs that would end it in a chat."""
    return quote(url, safe="/:?#&=%+,;!$")


def tally(kinds: Iterable[str]) -> str:
    """Such as "2 new, 1 removed"."""
    counts = Counter(kinds)
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "changed", "matching", "removed") if counts[kind])
