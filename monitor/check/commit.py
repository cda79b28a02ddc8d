"""Storing a verdict in one transaction: its repair, what it teaches and publishes, its incident and its alerts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from monitor.alerts.incidents import note_check
from monitor.changes.diff import Change
from monitor.check.outcome import Outcome
from monitor.check.publishing import Entry, publish
from monitor.check.reader import Reader
from monitor.check.versioning import announce
from monitor.clock import stamp
from monitor.extract.records import Record
from monitor.pages.page import Page
from monitor.report.reports import Reports
from monitor.report.wrapper_report import Samples, WrapperReport, attempt_report
from monitor.store.control_signatures import signature_key
from monitor.store.database import as_json
from monitor.store.rows import Repair
from monitor.store.versions import Version, dump_signatures
from monitor.store.wrapper_text import rewritten
from monitor.verify.verdict import Attempt, Verdict


@dataclass(frozen=True)
class Evidence:
    file: Path | None = None
    report: WrapperReport | None = None  # of a new breakage or proposal, for its incident's alert to carry


def commit(reader: Reader, entry: Entry) -> Outcome:
    """Raises EditedMeanwhile, and stores nothing, if a repair cannot be written for that reason."""
    workspace, verdict = reader.workspace, entry.verdict
    outcome = Outcome(reader.name, verdict, shortcut=entry.shortcut, is_misconfigured=entry.is_misconfigured)
    if reader.options.dry_run:
        return outcome
    is_live = reader.options.saved_page is None
    before = None if entry.is_misconfigured else reader.version
    with workspace.db.transaction():
        version = before and _applied(reader, verdict, before)
        earlier = _last_published(reader, verdict.keyword) if verdict.attempt else []
        respelled: Sequence[Change] = ()
        if is_live:
            if version:
                _learn(reader, verdict, version, entry.page)
            changes, respelled, report = publish(workspace, reader.name, reader.site, entry, version)
            outcome = replace(outcome, changes=changes, report=report)
        evidence = _logged(reader, verdict, before, version, earlier, respelled) if before and version else Evidence()
        if is_live:
            patience = 1 if entry.is_misconfigured else reader.site.failures_before_alert
            note_check(workspace, reader.name, verdict, patience, evidence.file, evidence.report)
    if version:
        reader.version = version
    file = evidence.file or entry.item_report or outcome.report
    return replace(outcome, report=file if file and file.exists() else None)


def commit_item(reader: Reader, verdict: Verdict, page: Page | None) -> Evidence:
    """What an item's page does to its wrapper. Its record is published with the list's."""
    if reader.options.dry_run:
        return Evidence()
    before = reader.version
    with reader.workspace.db.transaction():
        version = _applied(reader, verdict, before)
        _learn(reader, verdict, version, page)
        earlier = reader.workspace.items.newest(reader.name) if verdict.attempt else []
        evidence = _logged(reader, verdict, before, version, earlier, ())
    reader.version = version
    return evidence


def _applied(reader: Reader, verdict: Verdict, version: Version) -> Version:
    attempt, versions = verdict.attempt, reader.workspace.versions
    if not (attempt and attempt.wrapper and attempt.outcome == "applied"):
        return version
    signatures = [*filter(None, [verdict.best.signature]), *versions.signatures(version)]
    return versions.add(reader.name, rewritten(version.text, attempt.wrapper), "repaired", signatures)


def _learn(reader: Reader, verdict: Verdict, version: Version, page: Page | None) -> None:
    workspace = reader.workspace
    if verdict.best.signature and verdict.layout and page:
        workspace.versions.refresh(version, verdict.best.signature)
        workspace.healthy_pages.keep(reader.name, verdict.layout, page)
    for key, signature in verdict.controls.items():
        workspace.controls.store(reader.name, signature_key(key, version.wrapper.controls.get(key)), signature)


def _last_published(reader: Reader, keyword: str) -> list[Record]:
    """By this search or, if it has none, by another."""
    known = (reader.workspace.records.in_view(reader.name, each) for each in (keyword, *reader.site.searches))
    return [each.record for each in next(filter(None, known), [])]


def _logged(
    reader: Reader,
    verdict: Verdict,
    before: Version,
    version: Version,
    earlier: Sequence[Record],
    respelled: Sequence[Change],
) -> Evidence:
    workspace, attempt = reader.workspace, verdict.attempt
    if attempt is None:
        return Evidence()
    repair = _repair_entry(reader, verdict.keyword, attempt, before, version)
    workspace.repairs.mark_outdated(attempt.outdated)
    if same := workspace.repairs.count_again(repair):
        return Evidence(workspace.report_path(same.report))
    repair = workspace.repairs.add(repair, attempt.page)
    layout = attempt.repair.layout if attempt.repair else None
    is_applied = version is not before
    records = attempt.repair.records if attempt.repair and not is_applied else verdict.records
    samples = Samples.paired(earlier, records, layout)
    report = attempt_report(workspace, repair, before, verdict, samples, respelled)
    name = announce(workspace, version, report) if is_applied else Reports(workspace).file_wrapper_report(report)
    workspace.repairs.save(replace(repair, samples=samples.as_json(), report=name))
    return Evidence(workspace.report_path(name), None if is_applied else report)


def _repair_entry(reader: Reader, keyword: str, attempt: Attempt, before: Version, version: Version) -> Repair:
    repair = Repair(
        site=reader.name,
        keyword=keyword,
        created_at=stamp(),
        outcome=attempt.outcome,
        problems=as_json(attempt.problems),
        confidence=attempt.confidence,
        threshold=reader.site.threshold,
        wrapper=rewritten(before.text, attempt.wrapper) if attempt.wrapper else None,
        from_version_id=before.id,
        to_version_id=None if version is before else version.id,
    )
    if attempt.outcome == "proposed":
        signatures = filter(None, [attempt.repair.signature if attempt.repair else None])
        repair = replace(repair, signatures=dump_signatures(list(signatures)))
    if attempt.repair and (candidate := attempt.repair.candidate):
        scores = {"list": candidate.list_chance, "fields": {name: asdict(f) for name, f in candidate.fields.items()}}
        repair = replace(repair, similarity=candidate.similarity, scores=as_json(scores))
    return repair
