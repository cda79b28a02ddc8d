"""Changes of a wrapper that no check makes: a person's edit, an accepted proposal, a rollback. Hold the site's lock."""

from pathlib import Path

from monitor.errors import RecordmonError, UsageError
from monitor.report.alerts import Alert, enqueue
from monitor.report.reports import Reports
from monitor.report.wrappers import WrapperReport, version_report
from monitor.store.database import Row, stamp
from monitor.store.versions import Version, load_signatures
from monitor.store.workspace import Workspace


def adopt(workspace: Workspace, site: str) -> Version:
    """The wrapper file's version, with a report if a person has changed its selectors."""
    before = workspace.versions.latest(site)
    version = workspace.versions.sync(site)
    if before and version.id != before.id and not _same_selectors(before, version):
        announce(workspace, version, version_report(workspace, before, version))
    return version


def announce(workspace: Workspace, version: Version, report: WrapperReport) -> str | None:
    """Write a new version's report, and alert if nobody asked for the change. Returns the report's name."""
    reports = Reports(workspace)
    name = reports.write_wrapper_report(report)
    workspace.db.update("versions", version.id, report=name)
    if report.kind == "repaired":
        detail = f"{' '.join(report.problems[:1])} Confidence {report.confidence:.2f}."
        enqueue(
            workspace,
            Alert(
                version.site,
                "repaired",
                detail,
                [report.keyword],
                advice=f"To undo: {report.command}",
                html=reports.fragment(report),
            ),
            version.id,
        )
    return name


def file_report(workspace: Workspace, repair: Row, version: Version | None, report: WrapperReport) -> Path | None:
    """Write a repair attempt's report, and announce the version that it made."""
    name = announce(workspace, version, report) if version else Reports(workspace).write_wrapper_report(report)
    workspace.db.update("repairs", repair["id"], report=name)
    return workspace.report_path(name)


def accept(workspace: Workspace, site: str, proposal_id: int | None) -> Version | None:
    """Apply a waiting proposal, exactly as its report showed it."""
    before = adopt(workspace, site)
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        return None
    signatures = load_signatures(proposal["signatures"]) + workspace.versions.signatures(before)
    with workspace.db.transaction():
        version = workspace.versions.add(site, proposal["wrapper"], "repaired", signatures)
        workspace.db.update("repairs", proposal["id"], outcome="accepted", to_version_id=version.id, signatures=None)
        announce(workspace, version, version_report(workspace, before, version, kind="accepted"))
    workspace.versions.finish_writing(site)
    return version


def reject(workspace: Workspace, site: str, proposal_id: int | None) -> int:
    """The same repair is then neither proposed again nor applied. Returns the proposal's number."""
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        raise RecordmonError(f"{site} has no proposal waiting")
    workspace.db.update("repairs", proposal["id"], outcome="rejected", signatures=None)
    return int(proposal["id"])


def _waiting(workspace: Workspace, site: str, proposal_id: int | None) -> Row | None:
    proposal = next((row for row in workspace.log.proposals(site) if proposal_id in (None, row["id"])), None)
    if proposal is None and proposal_id is not None:
        raise RecordmonError(
            f"proposal {proposal_id} is not waiting: it is settled, {site} has recovered, or its wrapper has changed"
        )
    return proposal


def roll_back(workspace: Workspace, site: str, number: int | None) -> tuple[Version, int]:
    """Put an earlier wrapper back. Returns the new version, and how many records were withdrawn."""
    versions = workspace.versions
    present = versions.latest(site)
    in_file = present and versions.sync_or_set_aside(site)
    present = in_file or present
    if present is None:
        raise RecordmonError(f"{site} has no earlier wrapper to go back to")
    # From a file that is missing or invalid, one step back is the last good version.
    target = (
        versions.numbered(site, number) if number is not None else _previous(workspace, present) if in_file else present
    )
    if target is None:
        if number is not None:
            raise UsageError(f"{site} has no version {number}; see `recordmon history --site {site}`")
        raise RecordmonError(f"{site} has no earlier wrapper to go back to")
    if in_file and target.id == present.id:
        raise RecordmonError(f"version {target.number} is the present wrapper of {site}")
    undone = [row["id"] for row in versions.history(site) if row["number"] > target.number and not row["undone_at"]]
    with workspace.db.transaction():
        version = versions.add(site, target.text, "rolled back", versions.signatures(target), restores=target.number)
        for id in undone:
            workspace.db.update("versions", id, undone_at=stamp())
        workspace.db.update("versions", target.id, undone_at=None)
        withdrawn = workspace.records.withdraw(site, undone)
        report = version_report(workspace, present, version)
        report.reason = f"Version {target.number} is back. {withdrawn} records of later versions were withdrawn."
        announce(workspace, version, report)
    versions.finish_writing(site)
    return version, withdrawn


def _previous(workspace: Workspace, present: Version) -> Version | None:
    rows = workspace.versions.history(present.site)
    earlier = (
        Version.of(row) for row in rows if row["number"] < (present.restores or present.number) and not row["undone_at"]
    )
    return next((each for each in earlier if present.cause == "repaired" or not _same_selectors(each, present)), None)


def _same_selectors(a: Version, b: Version) -> bool:
    return a.wrapper.model_dump() == b.wrapper.model_dump()
