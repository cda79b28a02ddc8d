"""What a check was asked to do, and what came of it."""

import logging
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from monitor.changes.diff import Change
from monitor.clock import now
from monitor.errors import Blocked, PageError
from monitor.extract.page import Page
from monitor.extract.records import Record
from monitor.fetch.job import Fetched, SeenControl
from monitor.verify.judgement import Proposal, Verdict

log = logging.getLogger(__name__)
Status = Literal["ok", "repaired", "degraded", "empty", "blocked", "broken", "failed"]
TROUBLE = ("degraded", "blocked", "broken", "failed")
IN_REVIEW = 'the site has repair = "review"'


@dataclass(frozen=True)
class Options:
    by_hand: bool = False  # a person asked for the repair
    dry_run: bool = False
    accept: bool = False  # apply the best candidate, whatever its confidence
    saved_page: str | None = None  # its HTML, in place of a fetch; nothing is published from it
    trust_empty: bool = False  # a person has seen that the searches really are empty, or one page long
    keep_going: bool = False  # a bad wrapper file leaves the last good version running


@dataclass
class Attempt:
    """A look for a repair."""

    page: Page
    verdict: Verdict  # of the wrapper as it stood
    proposal: Proposal | None
    reason: str = ""  # why it was not applied
    screenshot: bytes | None = None

    @property
    def outcome(self) -> str:
        return "no candidate" if self.proposal is None else "proposed" if self.reason else "applied"


@dataclass
class Outcome:
    site: str
    keyword: str
    status: Status = "failed"
    message: str = ""
    started: datetime = field(default_factory=now)
    records: list[Record] = field(default_factory=list)  # only those that are published
    verdict: Verdict | None = None  # the one that the records come from
    complete: bool = True
    cut_off: bool = False
    page_size: int | None = None  # records on the first page, where there were more pages
    ran_dry: bool = False  # together with other searches, which is not believed
    attempt: Attempt | None = None
    changes: list[Change] = field(default_factory=list)
    report: Path | None = None
    misconfigured: bool = False
    lost: bool = False  # it could not be stored
    fetched: Fetched | None = None  # what the outcome was decided from
    seen_controls: list[SeenControl] = field(default_factory=list)  # of controls, as far as they are to be believed
    shortcut: str | None = None  # that stood in for the browser
    item_fields: Collection[str] = ()  # those that come from the items' own pages
    lacks_items: bool = False  # that alone makes it degraded, and has an incident of its own

    @property
    def publishes(self) -> bool:
        return self.status in ("ok", "repaired", "degraded", "empty")

    @property
    def confidence(self) -> float | None:
        """Of its repair, or of the least certain of them."""
        proposed = [self.attempt.proposal.candidate.confidence] if self.attempt and self.attempt.proposal else []
        return min([*proposed, *(each.mend.confidence for each in self.seen_controls if each.mend)], default=None)

    def remark(self, text: str) -> None:
        self.message = f"{self.message} {text}".strip()

    def as_json(self) -> dict[str, object]:
        kinds = ("new", "changed", "removed")
        line: dict[str, object] = {
            "site": self.site,
            "keyword": self.keyword or None,
            "status": self.status,
            "records": [record.values for record in self.records],
            "changes": {kind: [each.as_json() for each in self.changes if each.kind == kind] for kind in kinds},
        }
        notes = [
            {"record": place, "field": name, "text": record.raw[name], "note": note}
            for place, record in enumerate(self.records)
            for name, note in record.notes.items()
            if record.raw[name]
        ]
        extras = {
            "message": self.message,
            "notes": notes,
            "confidence": self.confidence and round(self.confidence, 3),
            "shortcut": self.shortcut,
            "report": self.report and str(self.report),
        }
        return line | {name: value for name, value in extras.items() if value}


def failure(outcome: Outcome, error: Exception) -> Outcome:
    is_expected = isinstance(error, PageError | sqlite3.Error | OSError)
    if not is_expected:
        log.error("The check of %s failed unexpectedly.", outcome.site, exc_info=error)
    message = str(error) if is_expected else f"internal error: {error!r}"
    status: Status = "blocked" if isinstance(error, Blocked) else "failed"
    return Outcome(outcome.site, outcome.keyword, status, message, outcome.started)
