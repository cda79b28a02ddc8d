"""What a report on a wrapper says."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from monitor.changes.diff import Change
from monitor.changes.identity import Identity
from monitor.extract.page import Page
from monitor.extract.records import Record
from monitor.extract.wrapper import Layout, Wrapper
from monitor.induce.repair import Candidate
from monitor.store.database import Row
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import selector_text
from monitor.verify.judgement import Proposal, Verdict
from monitor.verify.problems import Weight

_KEPT_SAMPLES = 12


@dataclass(frozen=True)
class SelectorRow:
    name: str
    before: str | None
    after: str | None
    lost: bool = False


@dataclass(frozen=True)
class Samples:
    """Records from before and after a repair. Those that both have come first, so that they stand side by side."""

    before: list[Record]
    after: list[Record]
    pairs: int = 0
    total: int = 0  # records after

    @staticmethod
    def paired(before: Sequence[Record], after: Sequence[Record], layout: Layout | None) -> "Samples":
        pairs = Identity(layout.fields).match(before, after, respelled=True) if layout else {}
        places = dict.fromkeys([*(pairs[place] for place in sorted(pairs)), *range(len(before))])
        later = sorted(range(len(after)), key=lambda place: place not in pairs)
        return Samples([before[place] for place in places], [after[place] for place in later], len(pairs), len(after))

    @staticmethod
    def of(text: str | None) -> "Samples":
        return _samples_codec().validate_json(text) if text else Samples([], [])

    def as_json(self) -> str:
        kept = replace(self, before=self.before[:_KEPT_SAMPLES], after=self.after[:_KEPT_SAMPLES])
        return _samples_codec().dump_json(kept).decode()


@cache
def _samples_codec() -> TypeAdapter[Samples]:
    return TypeAdapter(Samples)


@dataclass
class WrapperReport:
    site: str
    kind: str  # repaired, proposal, broken, degraded, blocked, failed, accepted, or a version's cause
    selectors: list[SelectorRow]
    keyword: str = ""
    url: str = ""
    problems: list[str] = field(default_factory=list)
    reason: str = ""
    threshold: float | None = None
    confidence: float | None = None
    candidate: Candidate | None = None
    before: Sequence[Record] = ()  # last published
    misread: Sequence[Record] = ()  # by the old wrapper on the new page
    after: Sequence[Record] = ()
    respelled: Sequence[Change] = ()
    screenshot: bytes | None = None
    command: str = ""  # accepts a proposal, or undoes a change


def attempt_report(
    workspace: Workspace, repair: Row, version: Version, page: Page, verdict: Verdict, proposal: Proposal | None
) -> WrapperReport:
    site, applied = version.site, repair["outcome"] == "applied"
    serious = [problem for problem in verdict.problems if problem.weight > Weight.DOUBT]
    report = WrapperReport(
        site,
        "repaired" if applied else "proposal" if proposal else verdict.finding,
        selector_rows(verdict.layout, proposal.candidate.layout if proposal else None),
        keyword=repair["keyword"],
        url=page.url,
        problems=[problem.message for problem in serious],
        threshold=repair["threshold"],
        misread=verdict.records,
    )
    if proposal:
        report.candidate, report.confidence = proposal.candidate, proposal.candidate.confidence
        report.after = proposal.verdict.records
        report.command = command_for(workspace, repair, version)
    return report


def version_report(workspace: Workspace, before: Version | None, version: Version, kind: str = "") -> WrapperReport:
    rows = selector_rows(before.wrapper.layouts[0] if before else None, version.wrapper.layouts[0])
    rows += control_rows(before.wrapper if before else None, version.wrapper)
    return WrapperReport(version.site, kind or version.cause, rows, command=_undo(workspace, before) if before else "")


def selector_rows(before: Layout | None, after: Layout | None) -> list[SelectorRow]:
    old, new = (
        {"record": each.record, **{f"fields.{n}": f for n, f in each.fields.items()}} if each else {}
        for each in (before, after)
    )
    return [
        SelectorRow(
            name.removeprefix("fields."),
            selector_text(old[name]) if name in old else None,
            selector_text(new[name]) if name in new else None,
            getattr(new.get(name), "lost", False),
        )
        for name in old | new
    ]


def control_rows(before: Wrapper | None, after: Wrapper) -> list[SelectorRow]:
    old, new = ({key: selector_text(each) for key, each in w.controls.items()} if w else {} for w in (before, after))
    return [
        SelectorRow("control", old.get(key, key), new.get(key, key))
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def command_for(workspace: Workspace, repair: Row, before: Version) -> str:
    """The one that undoes a repair, or accepts a proposal."""
    if repair["outcome"] == "applied":
        return _undo(workspace, before)
    return command(workspace, "repair", before.site, "--accept", "--proposal", str(repair["id"]))


def command(workspace: Workspace, verb: str, site: str, *more: str) -> str:
    """To be run in the workspace's folder."""
    name = Path(workspace.config.path).name
    return shlex.join(
        ["recordmon", verb, "--site", site, *more, *(["--config", name] if name != "config.toml" else [])]
    )


def _undo(workspace: Workspace, version: Version) -> str:
    return command(workspace, "rollback", version.site, "--to", str(version.number))
