"""Incidents: one alert when a search goes wrong, reminders at growing intervals, and one alert when it recovers."""

from datetime import datetime, timedelta

from monitor.check.outcome import TROUBLE, Outcome
from monitor.report.alerts import Alert, enqueue
from monitor.report.reports import Reports
from monitor.report.wrappers import WrapperReport
from monitor.store.database import Row, now, stamp
from monitor.store.workspace import Workspace

FIRST_REMINDER = timedelta(hours=6)  # each later one waits twice as long
LONGEST_SILENCE = timedelta(days=7)
_SEVERITY = ("overdue", "failed", "degraded", "blocked", "broken")
_WORDS = {"failed": "failing"}


def note_check(
    workspace: Workspace, outcome: Outcome, report: WrapperReport | None, failures_before_alert: int
) -> None:
    incident = workspace.log.incidents(outcome.site).get(outcome.keyword)
    if outcome.status not in TROUBLE:
        if incident:
            _close(workspace, incident, quietly=outcome.status == "repaired")  # a repair has its own alert
        return
    if incident is None:
        incident = _open(workspace, outcome.site, outcome.keyword, outcome.status)
    # A site that is broken and now and then unreachable has one incident, not a new one at each turn.
    worse = incident["alerts"] and _SEVERITY.index(outcome.status) > _SEVERITY.index(incident["status"])
    status = outcome.status if worse or not incident["alerts"] else incident["status"]
    name = outcome.report.name if outcome.report and outcome.attempt else incident["report"]
    checks = incident["checks"] + 1
    workspace.db.update("incidents", incident["id"], status=status, message=outcome.message, checks=checks, report=name)
    told_by_repair = outcome.attempt is not None and outcome.attempt.outcome == "applied"
    first_proposal = (
        report is not None and report.kind == "proposal" and len(workspace.log.proposals(outcome.site)) == 1
    )
    patient = outcome.status == "failed" and checks < failures_before_alert and not outcome.misconfigured
    if told_by_repair:
        _mark_alerted(workspace, incident)
    elif worse or first_proposal or (not patient and _is_due(incident)):
        kind = "proposal" if report and report.kind == "proposal" else _WORDS.get(outcome.status, outcome.status)
        since = f"Since {_opened(incident)}. " if incident["alerts"] else ""
        html = Reports(workspace).fragment(report) if report else ""
        advice = f"To accept: {report.command}" if report and report.command else ""
        enqueue(
            workspace, Alert(outcome.site, kind, since + outcome.message, [outcome.keyword], advice=advice, html=html)
        )
        _mark_alerted(workspace, incident)


def note_overdue(workspace: Workspace, site: str, keyword: str, due: datetime) -> None:
    with workspace.db.transaction():
        incident = workspace.log.incidents(site).get(keyword) or _open(workspace, site, keyword, "overdue")
        if incident["status"] == "overdue" and _is_due(incident):
            enqueue(
                workspace,
                Alert(site, "overdue", f"A check was due at {due:%Y-%m-%d %H:%M} UTC and has not ended.", [keyword]),
            )
            _mark_alerted(workspace, incident)
            workspace.outbox.release(site)


def _open(workspace: Workspace, site: str, keyword: str, status: str) -> Row:
    workspace.db.insert("incidents", site=site, keyword=keyword, status=status, opened_at=stamp())
    return workspace.log.incidents(site)[keyword]


def _close(workspace: Workspace, incident: Row, quietly: bool) -> None:
    workspace.db.update("incidents", incident["id"], closed_at=stamp())
    workspace.log.drop_proposals(incident["site"])
    if incident["alerts"] and not quietly:
        detail = f"It had been {_WORDS.get(incident['status'], incident['status'])} since {_opened(incident)}."
        enqueue(workspace, Alert(incident["site"], "recovered", detail, [incident["keyword"]]))


def _opened(incident: Row) -> str:
    return f"{datetime.fromisoformat(incident['opened_at']):%Y-%m-%d %H:%M} UTC"


def _is_due(incident: Row) -> bool:
    if not incident["alerts"]:
        return True
    silence: timedelta = min(FIRST_REMINDER * 2 ** min(incident["alerts"] - 1, 10), LONGEST_SILENCE)
    return now() - datetime.fromisoformat(incident["alerted_at"]) >= silence


def _mark_alerted(workspace: Workspace, incident: Row) -> None:
    workspace.db.update("incidents", incident["id"], alerts=incident["alerts"] + 1, alerted_at=stamp())
