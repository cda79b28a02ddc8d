"""Records as the templates are given them, and their lists a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request

from monitor.changes.identity import Identity
from monitor.digests import digest
from monitor.extract.wrapper import Field, picture_field
from monitor.fields.url import Url
from monitor.manage.fields_in_use import fields_of
from monitor.report.change_entries import is_web_link
from monitor.report.word_search import with_words
from monitor.store.rows import LoggedChange, State, StoredRecord
from monitor.store.workspace import Workspace
from monitor.web.service import workspace_of

Entry = dict[str, Any]


def identity_of(workspace: Workspace, site: str) -> Identity:
    return Identity(fields_of(workspace, site) or {"title": Field(xpath=".")})


def entry_of(row: StoredRecord, identity: Identity) -> Entry:
    record = row.record
    url = record.values.get(identity.link_field or "")
    has_picture = is_web_link(record.values.get(picture_field(identity.fields) or ""))
    record_id = row.record_id if isinstance(row, LoggedChange) else row.id
    facts = (name for name, each in identity.fields.items() if not each.is_a(Url) and name != identity.title_field)
    return vars(row) | {
        "record": record,
        "record_id": record_id,
        "title": record.raw.get(identity.title_field) or row.name or "(no title)",
        "url": url if is_web_link(url) else None,
        "picture": f"/pictures/{record_id}" if has_picture else None,
        "facts": {name: text for name in facts if (text := record.raw.get(name))},
        "fields": row.differences if isinstance(row, LoggedChange) else {},
    }


@dataclass(frozen=True)
class RecordList:
    """The order is kept under its key, so that a check which lands between two pages moves no record."""

    key: str
    ids: Sequence[int]
    keyword: str | None

    @staticmethod
    def asked_for(request: Request, site: str, by: str | None = None, descending: bool = False) -> "RecordList":
        asked, kept = request.query_params, request.app.state.lists
        keyword, words = asked.get("keyword") or None, asked.get("q", "")
        query = digest(repr((site, keyword, words, by, descending)))
        if (view := asked.get("view", "")).startswith(f"{query:08x}") and (earlier := kept.get(view)):
            return earlier  # type: ignore[no-any-return]
        ids = [
            each.id for each in with_words(workspace_of(request).listings.current(site, keyword, by, descending), words)
        ]
        found = RecordList(f"{query:08x}{digest(repr(ids)):08x}", ids, keyword)
        kept.keep(found, found.key)
        return found

    def part(self, workspace: Workspace, offset: int, limit: int) -> list[State]:
        return workspace.listings.as_they_are(self.ids[offset : offset + limit], self.keyword is not None)
