"""What a report on a wrapper says."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from monitor.changes.diff import Change
from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.extract.records import Record
from monitor.extract.wrapper import Layout, Wrapper
from monitor.interpret.repair import Candidate
from monitor.store.rows import Repair
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import selector_text
from monitor.verify.verdict import Verdict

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
        pairs = Matching(Identity(layout.fields), before, after, respelled=True).pairs if layout else {}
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
    screenshot_file: str = ""  # its name, beside the report
    command: str = ""  # accepts a proposal, or undoes a change
    link: str = ""  # to its review page
    farewell: Sequence[str] = ()  # to the fields that the site no longer shows


def attempt_report(
    workspace: Workspace,
    repair: Repair,
    before: Version,
    verdict: Verdict,
    samples: Samples,
    respelled: Sequence[Change],
) -> WrapperReport:
    attempt = verdict.attempt
    assert attempt
    present, new = attempt.present, attempt.repair
    selectors = selector_rows(present.layout, new.layout if new else None) if present and present.layout else []
    for each in attempt.controls:
        old = before.wrapper.controls.get(each.missing.key)
        in_use = selector_text(old) if old else f'"{each.missing.key}"'
        selectors.append(SelectorRow(each.missing.name, in_use, selector_text(each.repair.control.selector)))
    return WrapperReport(
        before.site,
        {"applied": "repaired", "proposed": "proposal"}.get(attempt.outcome, verdict.own_status),
        selectors,
        keyword=verdict.keyword,
        url=attempt.page.url,
        problems=list(attempt.problems),
        reason=attempt.objection,
        threshold=repair.threshold,
        confidence=attempt.confidence,
        candidate=new.candidate if new else None,
        before=samples.before,
        misread=present.records if present else (),
        after=samples.after if attempt.wrapper else (),
        respelled=respelled,
        farewell=attempt.farewell,
        screenshot=attempt.screenshot,
        command=_command_for(workspace, repair, before) if attempt.wrapper else "",
        link=_link_to(workspace, repair) if attempt.wrapper else "",
    )


def correction_report(workspace: Workspace, repair: Repair, before: Version, layout: Layout) -> WrapperReport:
    samples = Samples.of(repair.samples)
    return WrapperReport(
        before.site,
        "proposal",
        selector_rows(before.wrapper, layout),
        keyword=repair.keyword,
        problems=json.loads(repair.problems),
        reason="it is a person's correction, which has yet to be accepted",
        before=samples.before,
        after=samples.after,
        command=_command_for(workspace, repair, before),
        link=_link_to(workspace, repair),
    )


def _link_to(workspace: Workspace, repair: Repair) -> str:
    return f"{workspace.dashboard_url}/repairs/{repair.id}" if workspace.dashboard_url else ""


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
            getattr(new.get(name), "lost", False) and not getattr(new.get(name), "gone", False),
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


def _command_for(workspace: Workspace, repair: Repair, before: Version) -> str:
    """The one that undoes a repair, or accepts a proposal."""
    if repair.outcome == "applied":
        return _undo(workspace, before)
    return command(workspace, "repair", before.site, "--accept", "--proposal", str(repair.id))


def command(workspace: Workspace, verb: str, site: str, *more: str) -> str:
    """To be run in the workspace's folder."""
    name = Path(workspace.config.path).name
    return shlex.join(
        ["recordmon", verb, "--site", site, *more, *(["--config", name] if name != "config.toml" else [])]
    )


def _undo(workspace: Workspace, version: Version) -> str:
    return command(workspace, "rollback", version.site, "--to", str(version.number))
