"""What has been decided about one search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from monitor.extract.records import Record
from monitor.extract.wrapper import Layout, Wrapper
from monitor.pages.page import Page
from monitor.signature.controls import ControlSignature
from monitor.verify.control_changes import ControlChange
from monitor.verify.explanation import PUBLISHED, STATUSES, TROUBLE, Explanation, Status
from monitor.verify.results import Results


@dataclass(frozen=True)
class Attempt:
    """A look for a repair, of the layout or of controls."""

    page: Page
    problems: Sequence[str]
    present: Explanation | None = None  # what the wrapper as it stood made of the page
    wrapper: Wrapper | None = None  # with the repair, if one was found
    repair: Explanation | None = None  # of the layout
    controls: Sequence[ControlChange] = ()
    objection: str = ""  # why it is only proposed
    screenshot: bytes | None = None
    outdated: Sequence[int] = ()  # the waiting proposals that it replaces, since the site has changed again

    @property
    def outcome(self) -> str:
        if self.wrapper is None:
            return "no candidate"
        return "proposed" if self.objection else "applied"

    @property
    def confidence(self) -> float | None:
        """That of its least certain part."""
        parts = [each.repair.confidence for each in self.controls]
        if self.repair and self.repair.candidate:
            parts.append(self.repair.candidate.confidence)
        return min(parts, default=None)

    @property
    def remarks(self) -> list[str]:
        """On its controls and on the fields that it gives up, for the check's message."""
        if self.objection:
            return [f"“{each.repair.label}” may be its successor, but {self.objection}." for each in self.controls[-1:]]
        return [*(each.problem for each in self.controls), *self.farewell]

    @property
    def farewell(self) -> list[str]:
        old, new = (each.layout.fields if each and each.layout else {} for each in (self.present, self.repair))
        gone = [name for name, field in new.items() if field.gone and not (name in old and old[name].gone)]
        return [f"The site no longer shows {', '.join(gone)}, which is null from now on."] if gone else []


@dataclass(frozen=True)
class Verdict:
    keyword: str
    best: Explanation
    results: Results = field(default_factory=Results)
    remarks: Sequence[str] = ()
    attempt: Attempt | None = None
    controls: Mapping[str, ControlSignature] = field(default_factory=dict)  # those that have led to sound records
    doubt: str = ""  # the signal that holds it back
    withheld: Sequence[Record] = ()  # by that
    failures: int | None = None  # of the page's own requests, if it was fetched
    is_redirected: bool | None = None
    page_text: str = ""  # hidden or not, in plain form, where the records are reread
    of_items: Status = "ok"  # the worst status of the items' own pages, where those are followed

    @property
    def own_status(self) -> Status:
        status = STATUSES[self.best.kind]
        if self.best.lost and status in PUBLISHED:
            return "degraded"
        if status == "ok" and self.layout and not self.records:  # there were only ads
            return "empty"
        is_repaired = self.attempt is not None and self.attempt.outcome == "applied"
        return "repaired" if is_repaired and status == "ok" else status

    @property
    def status(self) -> Status:
        if self.of_items in TROUBLE:
            return "degraded"
        return self.of_items if self.own_status == "ok" and self.of_items == "repaired" else self.own_status

    @property
    def publishes(self) -> bool:
        return self.status in PUBLISHED

    @property
    def is_complete(self) -> bool:
        return not self.results.gap

    @property
    def records(self) -> Sequence[Record]:
        return self.results.records

    @property
    def layout(self) -> Layout | None:
        return self.best.layout

    @property
    def message(self) -> str:
        return " ".join(self.remarks)


def failure(keyword: str, why: str, is_refused: bool = False) -> Verdict:
    """On a search that gave no page to decide on."""
    return Verdict(keyword, Explanation.stated("wall" if is_refused else "outage", why), remarks=[why])
