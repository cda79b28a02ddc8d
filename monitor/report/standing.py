"""How each search and each site stands."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from monitor.clock import now, stamp
from monitor.config import schedule
from monitor.store.database import Row
from monitor.store.workspace import Workspace

_WORST_LAST = ("empty", "ok", "never run", "repaired", "degraded", "failed", "blocked", "broken")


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


def summed_up(workspace: Workspace, names: Sequence[str] | None = None) -> list[Row]:
    """Each site's searches summed up, with the status and message of the worst."""
    rows = searches(workspace, workspace.config.site_names(names))
    return [_as_one(list(of_site)) for _, of_site in groupby(rows, itemgetter("site"))]


def _as_one(rows: list[Row]) -> Row:
    worst = max(rows, key=lambda row: (_WORST_LAST.index(row["status"]), bool(row["trouble_since"])))
    counts = [row["records"] for row in rows if row["records"] is not None]
    troubles = [row for row in rows if row["trouble_since"]]
    needs = bool(worst["proposal"]), bool(troubles or worst["overdue"])
    return worst | {
        "searches": len(rows),
        "records": sum(counts) if counts else None,
        "checked_at": max(filter(None, (row["checked_at"] for row in rows)), default=None),
        "incidents": len(troubles),
        "trouble_since": min((row["trouble_since"] for row in troubles), default=None),
        "message": (worst if worst["trouble_since"] or not troubles else troubles[0])["message"],
        "shortcuts": sum(bool(row["shortcut"]) for row in rows),
        "urgency": (*needs, any(needs) and _WORST_LAST.index(worst["status"])),
    }
