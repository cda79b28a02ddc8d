"""Changes of a wrapper that no check makes: a person's edit, an accepted proposal, a rollback. Hold the site's lock."""

from monitor.alerts.messages import Alert, enqueue
from monitor.report.reports import Reports
from monitor.report.wrapper_report import WrapperReport, version_report
from monitor.store.versions import Version
from monitor.store.workspace import Workspace


def adopt(workspace: Workspace, site: str) -> Version:
    """The wrapper file's version, with a report if a person has changed its selectors."""
    before = workspace.versions.latest(site)
    version = workspace.versions.sync(site)
    if before and version.basis != before.basis:
        announce(workspace, version, version_report(workspace, before, version))
    return version


def announce(workspace: Workspace, version: Version, report: WrapperReport) -> str:
    """File a new version's report, and alert if nobody asked for the change. Returns the report's name."""
    name = Reports(workspace).file_wrapper_report(report)
    workspace.versions.set_report(version, name)
    if report.kind == "repaired":
        detail = f"{' '.join([*report.problems[:1], *report.farewell])} Confidence {report.confidence:.2f}."
        advice = f"To undo: {report.command}"
        alert = Alert(version.site, "repaired", detail, [report.keyword], advice=advice, link=report.link)
        enqueue(workspace, alert, version.id, report)
    return name


def same_selectors(a: Version, b: Version) -> bool:
    return a.wrapper.model_dump() == b.wrapper.model_dump()
