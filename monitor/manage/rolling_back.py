"""Putting an earlier wrapper back. Hold the site's lock."""

from monitor.check.versioning import announce, same_selectors
from monitor.errors import RecordmonError, UsageError
from monitor.report.wrapper_report import version_report
from monitor.store.versions import Version
from monitor.store.workspace import Workspace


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
    return version, withdrawn


def _previous(workspace: Workspace, present: Version) -> Version | None:
    history = workspace.versions.history(present.site, before=present.restores or present.number)
    earlier = (each for each in history if not each.undone_at)
    return next((each for each in earlier if present.cause == "repaired" or not same_selectors(each, present)), None)
