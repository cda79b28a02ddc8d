"""A change as a person reads it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from monitor.changes.diff import Change, Kind
from monitor.changes.identity import Identity
from monitor.extract.records import Record


@dataclass(frozen=True)
class ChangeEntry:
    kind: Kind | Literal["matching"]  # a condition, without having changed
    keyword: str
    title: str
    url: str | None
    details: dict[str, str]  # the other fields, as the site wrote them
    differences: dict[str, tuple[str, str]]  # before and after

    @staticmethod
    def of(identity: Identity, keyword: str, page_url: str | None, told: Change | Record) -> "ChangeEntry":
        """A record without a link of its own leads to its search's page."""
        change = told if isinstance(told, Change) else Change("new", told)
        record, before = change.record, change.before or change.record

        def shown(of: Record, name: str) -> str:
            return str(of.values.get(name) or "") if identity.fields[name].type == "url" else of.raw.get(name) or ""

        url = str(record.values.get(identity.link_field or "") or "")
        title = shown(record, identity.title_field)
        apart = (identity.title_field, *change.fields)
        others = [name for name, field in identity.fields.items() if name not in apart and field.type != "url"]
        return ChangeEntry(
            change.kind if change is told else "matching",
            keyword,
            title or url or "(no title)",
            url if is_web_link(url) else page_url,
            {name: text for name in others if (text := shown(record, name))},
            {name: (shown(before, name), shown(record, name)) for name in change.fields},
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
