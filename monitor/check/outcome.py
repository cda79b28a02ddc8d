"""What a check was asked to do, and what came of it."""

import logging
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.changes.diff import Change
from monitor.errors import PageError
from monitor.verify.verdict import Verdict

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    by_hand: bool = False  # a person asked for the repair
    dry_run: bool = False
    accept: bool = False  # apply the best candidate, whatever its confidence
    saved_page: str | None = None  # its HTML, in place of a fetch; nothing is published from it
    trust_empty: bool = False  # a person has seen that the searches really are empty, or one page long
    keep_going: bool = False  # a bad wrapper file leaves the last good version running


@dataclass(frozen=True)
class Outcome:
    site: str
    verdict: Verdict
    changes: Sequence[Change] = ()
    report: Path | None = None
    shortcut: str | None = None  # that stood in for the browser
    is_misconfigured: bool = False
    is_lost: bool = False  # it could not be stored

    def as_json(self) -> dict[str, object]:
        verdict = self.verdict
        kinds = ("new", "changed", "removed")
        line: dict[str, object] = {
            "site": self.site,
            "keyword": verdict.keyword or None,
            "status": verdict.status,
            "records": [record.values for record in verdict.records],
            "changes": {kind: [each.as_json() for each in self.changes if each.kind == kind] for kind in kinds},
        }
        notes = [
            {"record": place, "field": name, "text": record.raw[name], "note": note}
            for place, record in enumerate(verdict.records)
            for name, note in record.notes.items()
            if record.raw[name]
        ]
        confidence = verdict.attempt and verdict.attempt.confidence
        extras = {
            "message": verdict.message,
            "notes": notes,
            "confidence": confidence and round(confidence, 3),
            "shortcut": self.shortcut,
            "report": self.report and str(self.report),
        }
        return line | {name: value for name, value in extras.items() if value}


def why_failed(site: str, error: Exception) -> str:
    if isinstance(error, PageError | sqlite3.Error | OSError):
        return str(error)
    log.error("The check of %s failed unexpectedly.", site, exc_info=error)
    return "internal error, of which the log has the details"
