"""Storing a check in one transaction: its repair, what it publishes, its incident and its alerts."""

from dataclasses import asdict, dataclass

from monitor.alerts.incidents import note_check
from monitor.changes.diff import Change
from monitor.check.control_log import record_controls
from monitor.check.outcome import Attempt, Options, Outcome
from monitor.check.publishing import Publisher
from monitor.check.versioning import file_report
from monitor.config.site import Site
from monitor.extract.records import Record
from monitor.extract.wrapper import Layout, Wrapper
from monitor.report.wrapper_report import Samples, WrapperReport, attempt_report
from monitor.store.database import Row, as_json
from monitor.store.versions import EditedMeanwhile, Version, dump_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import rewritten
from monitor.verify.judgement import Proposal

MAX_FALLBACKS = 4


@dataclass(frozen=True)
class _Repair:
    attempt: Attempt
    row: Row
    is_new: bool  # not the same attempt over again
    before: Version
    version: Version | None
    published: list[Record]  # before this check


@dataclass(frozen=True)
class Recorder:
    workspace: Workspace
    name: str
    site: Site
    options: Options

    def record(self, outcome: Outcome, version: Version | None) -> Version | None:
        """Returns the wrapper's new version, if the check made one."""
        if self.options.dry_run:
            return None
        live = self.options.saved_page is None
        with self.workspace.db.transaction():
            mended, unsent = record_controls(self.workspace, self.site, outcome, version) if version else (None, None)
            version = mended or version
            repair = self._repair(outcome, outcome.attempt, version) if outcome.attempt and version else None
            newer, evidence = (repair and repair.version) or mended, outcome.report
            respelled = (
                Publisher(self.workspace, self.name, self.site).publish(outcome, newer or version) if live else []
            )
            if repair:
                unsent, evidence = self._report(outcome, repair, respelled), outcome.report
            outcome.report = evidence or outcome.report
            if live:
                note_check(self.workspace, outcome, unsent, self.site.failures_before_alert, evidence)
        if newer:
            self.workspace.versions.finish_writing(self.name)
        return newer

    def record_item(self, outcome: Outcome, version: Version) -> tuple[Version, WrapperReport | None]:
        """What an item's page did to its wrapper. Returns the version that stands, and any report to alert with."""
        if self.options.dry_run:
            return version, None
        with self.workspace.db.transaction():
            repair = self._repair(outcome, outcome.attempt, version) if outcome.attempt else None
            version = (repair and repair.version) or version
            if outcome.publishes and outcome.verdict and outcome.verdict.signature:
                self.workspace.versions.refresh(version, outcome.verdict.signature)
            unsent = self._report(outcome, repair, []) if repair else None
        self.workspace.versions.finish_writing(self.name)
        return version, unsent

    def _repair(self, outcome: Outcome, attempt: Attempt, version: Version) -> _Repair:
        versions, proposal = self.workspace.versions, attempt.proposal
        row: Row = {"wrapper": None}
        newer = None
        if proposal:
            text = rewritten(version.text, _with_repair(version.wrapper, proposal))
            signatures = [*filter(None, [proposal.verdict.signature]), *versions.signatures(version)]
            candidate = proposal.candidate
            scores = {"list": candidate.list_chance, "fields": {n: asdict(f) for n, f in candidate.fields.items()}}
            row = {
                "wrapper": text,
                "confidence": candidate.confidence,
                "similarity": candidate.similarity,
                "scores": as_json(scores),
            }
            if attempt.outcome == "applied":
                try:
                    newer = versions.add(self.name, text, "repaired", signatures)
                except EditedMeanwhile as error:
                    attempt.reason = "the wrapper file was edited meanwhile"
                    outcome.status, outcome.message, outcome.records = "broken", str(error), []
            row["signatures"] = None if newer else dump_signatures(signatures[:1])
        row |= {
            "site": self.name,
            "keyword": outcome.keyword,
            "outcome": attempt.outcome,
            "problems": as_json([problem.message for problem in attempt.verdict.problems]),
            "threshold": self.site.threshold,
            "from_version_id": version.id,
            "to_version_id": newer.id if newer else None,
        }
        row, is_new = self.workspace.log.add_repair(row, attempt.page)
        known = (
            self.workspace.records.in_view(self.name, keyword) for keyword in (outcome.keyword, *self.site.searches)
        )
        published = [each.record for each in next(filter(None, known), [])] or self.workspace.items.newest(self.name)
        return _Repair(attempt, row, is_new, version, newer, published)

    def _report(self, outcome: Outcome, repair: _Repair, respelled: list[Change]) -> WrapperReport | None:
        """Returns the report of a new breakage or proposal, which its incident's alert is to carry."""
        workspace, attempt = self.workspace, repair.attempt
        if not repair.is_new:
            outcome.report = workspace.report_path(repair.row["report"])
            return None
        report = attempt_report(workspace, repair.row, repair.before, attempt.page, attempt.verdict, attempt.proposal)
        report.reason, report.screenshot = attempt.reason, attempt.screenshot
        report.respelled = respelled
        samples = Samples.paired(repair.published, report.after, report.candidate.layout if report.candidate else None)
        report.before, report.after = samples.before, samples.after
        workspace.db.update("repairs", repair.row["id"], samples=samples.as_json())
        outcome.report = file_report(workspace, repair.row, repair.version, report)
        return None if repair.version else report


def _with_repair(wrapper: Wrapper, proposal: Proposal) -> Wrapper:
    """The repaired layout first. The one it replaces stays behind it, for other keywords and for the site's return."""
    new = proposal.candidate.layout

    # A layout that only lacked a field which has now returned is of no further use.
    def outdone(layout: Layout) -> bool:
        lacking = {name for name, field in layout.fields.items() if field.lost}
        returned = lacking and not any(new.fields[name].lost for name in lacking)
        return layout.record.plain() == new.record.plain() and bool(returned or layout.model_dump() == new.model_dump())

    return wrapper.with_layouts(
        [new, *(layout for layout in wrapper.layouts if not outdone(layout))][: 1 + MAX_FALLBACKS]
    )
