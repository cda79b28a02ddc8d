"""How each search and each site stands."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from monitor.clock import now, stamp
from monitor.config import schedule
from monitor.store.rows import Check, WaitingProposal
from monitor.store.workspace import Workspace
from monitor.verify.explanation import TROUBLE

Standing = dict[str, Any]  # as `status --json` and the API give it
_UNPUBLISHED = ("blocked", "broken", "failed")
_WORST_LAST = (
    *("paused", "empty", "ok", "never run", "repaired", "rolled back"),
    *("partly read", "degraded", "failed", "blocked", "broken"),
)


def searches(workspace: Workspace, sites: Sequence[str]) -> Iterator[Standing]:
    moment = now()
    last_checks = workspace.log.last_checks()
    last_starts = {search: check.started_at for search, check in last_checks.items()}
    shortcuts = workspace.shortcuts.in_use()
    versions = workspace.versions.numbers()
    rollbacks = workspace.versions.rollbacks()
    troubles = {(each.site, each.keyword): each.opened_at for each in workspace.incidents.all_open()}
    proposals = {each.site: _proposal(workspace, each) for each in reversed(workspace.repairs.waiting_proposals())}
    for name in sites:
        site = workspace.config.settings.sites[name]
        due = None if site.paused else schedule.next_due(name, site, last_starts)
        wrappers = site.wrappers(name)
        for keyword in site.searches:
            check = last_checks.get((name, keyword))
            yield {
                "site": name,
                "keyword": keyword or None,
                "status": check.status if check else "never run",
                "state": "paused" if site.paused else state_of(check, rollbacks.get(name, 0)),
                "message": check and check.message,
                "records": check.records if check and check.status not in _UNPUBLISHED else None,
                "checked_at": check and check.started_at,
                "trouble_since": next(filter(None, (troubles.get((each, keyword)) for each in wrappers)), None),
                "shortcut": shortcuts.get((name, keyword)) if site.fetcher == "auto" else None,
                "due_at": due and stamp(due),
                "overdue": bool(due and schedule.is_overdue(site, due, moment)),
                "version": versions.get(name),
                "proposal": next(filter(None, map(proposals.get, wrappers)), None),
            }


def state_of(check: Check | None, rollback_id: int = 0) -> str:
    """A check's status, unless that would say too much. The id is that of a rollback that is still in force."""
    if check is None:
        return "never run"
    if rollback_id > (check.version_id or rollback_id):
        return "rolled back"
    return check.status if check.complete or check.status in TROUBLE else "partly read"


def _proposal(workspace: Workspace, proposal: WaitingProposal) -> Standing:
    report = str(workspace.report_path(proposal.report))
    return {"number": proposal.id, "wrapper": proposal.site, "confidence": proposal.confidence, "report": report}


def summed_up(workspace: Workspace, names: Sequence[str] | None = None) -> list[Standing]:
    """Each site's searches summed up, with the status and message of the worst."""
    rows = searches(workspace, workspace.config.site_names(names))
    return [_as_one(list(of_site)) for _, of_site in groupby(rows, itemgetter("site"))]


def _as_one(rows: list[Standing]) -> Standing:
    worst = max(
        rows,
        key=lambda row: (*(_WORST_LAST.index(row[key]) for key in ("state", "status")), bool(row["trouble_since"])),
    )
    counts = [row["records"] for row in rows if row["records"] is not None]
    troubles = [row for row in rows if row["trouble_since"]]
    is_active = worst["state"] != "paused"
    needs = is_active and bool(worst["proposal"]), is_active and bool(troubles or worst["overdue"])
    return worst | {
        "searches": len(rows),
        "records": sum(counts) if counts else None,
        "checked_at": max(filter(None, (row["checked_at"] for row in rows)), default=None),
        "incidents": len(troubles),
        "trouble_since": min((row["trouble_since"] for row in troubles), default=None),
        "message": (worst if worst["trouble_since"] or not troubles else troubles[0])["message"],
        "shortcuts": sum(bool(row["shortcut"]) for row in rows),
        "urgency": (*needs, any(needs) and _WORST_LAST.index(worst["state"])),
    }
