"""What the store gives out. Each has the names of its table's or its query's columns."""

from dataclasses import dataclass

from pydantic_core import from_json

from monitor.changes.diff import Change, Kind
from monitor.extract.records import Record


@dataclass(frozen=True, kw_only=True)
class Check:
    id: int = 0
    site: str
    keyword: str
    started_at: str
    seconds: float
    status: str
    message: str | None
    records: int
    complete: bool
    version_id: int | None
    shortcut: str | None
    report: str | None = None


@dataclass(frozen=True, kw_only=True)
class SearchState:
    """What a search's last published check left behind, and the doubt that has held it back since."""

    check_id: int | None = None  # of its last check, whatever came of that
    records: int | None = None
    page_size: int | None = None
    version_id: int | None = None
    layout: str | None = None
    scope: str | None = None
    baseline_checks: int = 0
    failures: int = 0
    watched: bool = True
    redirected: bool | None = None
    noise: str | None = None
    doubt: str = ""
    doubt_checks: int = 0
    conditions: str | None = None  # those whose matches have been announced; not known of an earlier release
    reread: bool = False  # its records were stored by a release that read some values differently


@dataclass(frozen=True, kw_only=True)
class Repair:
    id: int = 0
    site: str
    keyword: str
    created_at: str
    outcome: str
    attempts: int = 1
    problems: str
    confidence: float | None
    threshold: float
    similarity: float | None = None
    scores: str | None = None
    wrapper: str | None = None
    signatures: str | None = None
    samples: str | None = None
    refused: str | None = None
    by_hand: bool = False
    corrects: int | None = None  # the repair that a person made it from
    misread: str | None = None  # the fields that the person found wrong there
    from_version_id: int
    to_version_id: int | None = None
    page_id: int | None = None
    report: str | None = None


@dataclass(frozen=True)
class WaitingProposal:
    id: int
    site: str
    confidence: float | None
    report: str | None


@dataclass(frozen=True, kw_only=True)
class Incident:
    id: int = 0
    site: str
    keyword: str
    status: str
    message: str | None = None
    opened_at: str
    in_a_row: int = 0
    told: str | None = None
    alerts: int = 0
    alerted_at: str | None = None
    report: str | None = None
    closed_at: str | None = None


@dataclass(frozen=True)
class UnsentAlert:
    id: int
    site: str
    alert: str
    attempts: int
    reached: str | None

    @property
    def recipients(self) -> frozenset[int]:
        """Digests of those of the target's recipients who have it."""
        return frozenset(from_json(self.reached or "[]"))


@dataclass(frozen=True)
class Backlog:
    """The alerts that wait for one target."""

    target: str
    alerts: int
    since: str
    due_at: str | None
    error: str | None


@dataclass(frozen=True, kw_only=True)
class ShortcutState:
    kind: str | None = None
    check_id: int | None = None
    checks_left: int = 0
    misses: int = 0
    audited_at: str | None = None
    http_failed_at: str | None = None
    barred_until: str | None = None
    proof: str | None = None


@dataclass(frozen=True, kw_only=True)
class StoredRecord:
    id: int
    site: str
    keyword: str
    data: str
    raw: str | None
    name: str = ""
    notes: str | None = None

    @property
    def record(self) -> Record:
        return record_of(self.data, self.raw, self.notes)


@dataclass(frozen=True, kw_only=True)
class State(StoredRecord):
    """A record as it was for a time."""

    since: str = ""
    until: str | None = None
    item_id: int = 0
    repeats: int | None = None
    in_view: bool = True
    is_missing: bool = False  # from the last check


@dataclass(frozen=True, kw_only=True)
class LoggedChange(StoredRecord):
    at: str
    kind: Kind
    fields: str | None
    record_id: int = 0
    item_id: int = 0
    raw_before: str | None = None

    @property
    def change(self) -> Change:
        record, fields = self.record, from_json(self.fields or "{}")
        values = record.values | {name: pair["before"] for name, pair in fields.items()}
        raw = record.raw | {name: None if old is None else str(old) for name, (old, _) in self.differences.items()}
        return Change(self.kind, record, Record(values, raw, {}) if fields else None, tuple(fields))

    @property
    def differences(self) -> dict[str, tuple[object, object]]:
        """Each changed field's values before and after, in the site's own words."""
        fields, old, new = (from_json(text or "{}") for text in (self.fields, self.raw_before, self.raw))
        return {name: (old.get(name, pair["before"]), new.get(name, pair["after"])) for name, pair in fields.items()}


def record_of(data: str, raw: str | None = None, notes: str | None = None, is_ad: bool = False) -> Record:
    values = from_json(data)
    return Record(values, values | from_json(raw) if raw else dict(values), from_json(notes) if notes else {}, is_ad)
