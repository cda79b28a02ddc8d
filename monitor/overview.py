"""How each search stands."""

from collections.abc import Iterator, Sequence

from monitor import schedule
from monitor.store.database import Row, now, stamp
from monitor.store.workspace import Workspace


def searches(workspace: Workspace, sites: Sequence[str]) -> Iterator[Row]:
    log, moment = workspace.log, now()
    last_checks, shortcuts, versions = log.last_checks(), workspace.shortcuts.in_use(), workspace.versions.numbers()
    incidents = {(row["site"], row["keyword"]): row for row in log.open_incidents()}
    proposals = {row["site"]: _proposal(workspace, row) for row in reversed(log.waiting_proposals())}
    for name in sites:
        site = workspace.config.settings.sites[name]
        due, wrappers = schedule.next_due(name, site, last_checks), site.wrappers(name)
        of_site: Row = {"due_at": due and stamp(due), "overdue": bool(due and schedule.is_overdue(site, due, moment))}
        of_site |= {"version": versions.get(name), "proposal": next(filter(None, map(proposals.get, wrappers)), None)}
        for keyword in site.searches:
            check = last_checks.get((name, keyword), {})
            incident = next(filter(None, (incidents.get((wrapper, keyword)) for wrapper in wrappers)), {})
            yield {
                "site": name,
                "keyword": keyword or None,
                "status": check.get("status", "never run"),
                "message": check.get("message"),
                "records": None if check.get("status") in ("blocked", "broken", "failed") else check.get("records"),
                "checked_at": check.get("started_at"),
                "trouble_since": incident.get("opened_at"),
                "shortcut": shortcuts.get((name, keyword)) if site.fetcher == "auto" else None,
                **of_site,
            }


def _proposal(workspace: Workspace, row: Row) -> Row:
    report = str(workspace.report_path(row["report"]))
    return {"number": row["id"], "wrapper": row["site"], "confidence": row["confidence"], "report": report}
