"""How each search stands."""

from collections.abc import Iterator, Sequence

from monitor import schedule
from monitor.store.database import Row, now, stamp
from monitor.store.workspace import Workspace


def searches(workspace: Workspace, sites: Sequence[str]) -> Iterator[Row]:
    last_checks = workspace.log.last_checks()
    for name in sites:
        site = workspace.config.settings.sites[name]
        due = schedule.next_due(name, site, last_checks)
        version, incidents = workspace.versions.latest(name), workspace.log.incidents(name)
        proposal = next(iter(workspace.log.proposals(name)), None)
        for keyword in site.searches:
            check = last_checks.get((name, keyword), {})
            yield {
                "site": name,
                "keyword": keyword or None,
                "status": check.get("status", "never run"),
                "message": check.get("message"),
                "records": None if check.get("status") in ("blocked", "broken", "failed") else check.get("records"),
                "checked_at": check.get("started_at"),
                "due_at": due and stamp(due),
                "overdue": bool(due and schedule.is_overdue(site, due, now())),
                "trouble_since": incidents.get(keyword, {}).get("opened_at"),
                "version": version and version.number,
                "proposal": proposal and _proposal(workspace, proposal),
            }


def _proposal(workspace: Workspace, row: Row) -> Row:
    return {"number": row["id"], "confidence": row["confidence"], "report": str(workspace.report_path(row["report"]))}
