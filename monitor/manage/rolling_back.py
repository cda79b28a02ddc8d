"""Putting an earlier wrapper back. Hold the site's lock."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from monitor.check.versioning import announce, same_selectors
from monitor.errors import RecordmonError, UsageError
from monitor.report.wrapper_report import version_report
from monitor.store.versions import Version
from monitor.store.workspace import Workspace


@dataclass(frozen=True)
class Rollback:
    version: Version
    withdrawn: int  # records
    aside: Path | None  # where an unfinished edit of the file is kept


def roll_back(workspace: Workspace, site: str, number: int | None, seen: int | None = None) -> Rollback:
    """`seen` is the version that the person took to be in use. If there are later ones, nothing is done."""
    versions = workspace.versions
    if versions.latest(site) is None:
        raise RecordmonError(f"{site} has no earlier wrapper to go back to")
    with suppress(UsageError):
        versions.sync(site)
    present = versions.latest(site)
    assert present
    if seen is not None and present.number != seen:
        raise RecordmonError(
            f"{site} has gone on from version {seen} to version {present.number} since that page was opened, "
            "and all that it has published since would have been withdrawn too"
        )
    aside = versions.sync_or_set_aside(site)
    in_file = versions.path(site).exists()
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
    undone = [each for each in versions.history(site) if each.number > target.number and not each.undone_at]
    with workspace.db.transaction():
        version = versions.add(site, target.text, "rolled back", versions.signatures(target), restores=target.number)
        for each in undone:
            versions.set_undone(each, True)
        versions.set_undone(target, False)
        withdrawn = workspace.records.withdraw(site, [each.id for each in undone])
        report = version_report(workspace, present, version)
        report.reason = f"Version {target.number} is back. {withdrawn} records of later versions were withdrawn."
        announce(workspace, version, report)
    return Rollback(version, withdrawn, aside)


def _previous(workspace: Workspace, present: Version) -> Version | None:
    history = workspace.versions.history(present.site, before=present.restores or present.number)
    earlier = (each for each in history if not each.undone_at)
    return next((each for each in earlier if present.cause == "repaired" or not same_selectors(each, present)), None)
