"""Incidents: one alert when a search goes wrong, reminders at growing intervals, and one alert when it recovers."""

from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path

from monitor.alerts.messages import Alert, enqueue
from monitor.check.outcome import TROUBLE, Outcome
from monitor.clock import now, stamp
from monitor.report.reports import Reports
from monitor.report.wrapper_report import WrapperReport
from monitor.store.database import Row
from monitor.store.workspace import Workspace

FIRST_REMINDER = timedelta(hours=6)  # each later one waits twice as long
LONGEST_SILENCE = timedelta(days=7)
_SEVERITY = ("incomplete", "degraded", "overdue", "failed", "blocked", "broken")
_PASSING = ("incomplete", "failed")  # these often mend themselves, so they alert only after several checks in a row


def note_check(
    workspace: Workspace, outcome: Outcome, report: WrapperReport | None, patience: int, evidence: Path | None
) -> None:
    """The report is that of a breakage or proposal that this check has just found. The evidence is its file."""
    incident = workspace.log.incidents(outcome.site).get(outcome.keyword)
    status = (
        outcome.status
        if outcome.status in TROUBLE and not outcome.lacks_items
        else ""
        if outcome.complete
        else "incomplete"
    )
    if not status:
        if incident:
            _close(workspace, incident, quietly=outcome.status == "repaired")  # a repair has its own alert
        return
    incident = incident or _open(workspace, outcome.site, outcome.keyword, status)
    in_a_row = incident["in_a_row"] + 1 if status == incident["status"] else 1
    workspace.db.update(
        "incidents",
        incident["id"],
        status=status,
        message=outcome.message,
        in_a_row=in_a_row,
        ran_dry=outcome.ran_dry or (incident["ran_dry"] and not outcome.publishes),
        report=evidence.name if evidence else incident["report"],
    )
    is_proposal = report is not None and report.kind == "proposal"
    if outcome.attempt and outcome.attempt.outcome == "applied" and status == "degraded":
        _mark_told(workspace, incident, status)  # by the repair's own alert
    elif status not in _PASSING or in_a_row >= patience or outcome.misconfigured or is_proposal:
        first_proposal = is_proposal and len(workspace.log.proposals(outcome.site)) == 1
        if first_proposal or _is_news(incident, status) or _is_due(incident):
            since = f"Trouble since {_opened(incident)}. " if incident["told"] else ""
            html = Reports(workspace).fragment(report) if report else ""
            advice = f"To accept: {report.command}" if report and is_proposal else ""
            kind = "proposal" if is_proposal else status
            enqueue(
                workspace,
                Alert(outcome.site, kind, since + outcome.message, [outcome.keyword], advice=advice, html=html),
            )
            _mark_told(workspace, incident, status)


def note_overdue(workspace: Workspace, site: str, keyword: str, due: datetime) -> None:
    with workspace.db.transaction():
        incident = workspace.log.incidents(site).get(keyword) or _open(workspace, site, keyword, "overdue")
        if _is_news(incident, "overdue") or _is_due(incident):
            detail = f"A check was due at {due:%Y-%m-%d %H:%M} UTC and has not ended."
            enqueue(workspace, Alert(site, "overdue", detail, [keyword]))
            _mark_told(workspace, incident, "overdue")
            workspace.outbox.release(site)


def close_others(workspace: Workspace, site: str, keywords: Collection[str]) -> None:
    """Those of keywords that have left the config."""
    for keyword, incident in workspace.log.incidents(site).items():
        if keyword not in keywords:
            _close(workspace, incident, quietly=True)


def _open(workspace: Workspace, site: str, keyword: str, status: str) -> Row:
    workspace.db.insert("incidents", site=site, keyword=keyword, status=status, opened_at=stamp())
    return workspace.log.incidents(site)[keyword]


def _close(workspace: Workspace, incident: Row, quietly: bool) -> None:
    workspace.db.update("incidents", incident["id"], closed_at=stamp())
    workspace.log.drop_proposals(incident["site"])
    if incident["told"] and not quietly:
        detail = f"The trouble began at {_opened(incident)}."
        enqueue(workspace, Alert(incident["site"], "recovered", detail, [incident["keyword"]]))


def _opened(incident: Row) -> str:
    return f"{datetime.fromisoformat(incident['opened_at']):%Y-%m-%d %H:%M} UTC"


def _is_news(incident: Row, status: str) -> bool:
    """It is worse than people were told, or records flow again. A broken site that is also down is no news."""
    told = incident["told"]
    if told is None or _SEVERITY.index(status) > _SEVERITY.index(told):
        return True
    return _SEVERITY.index(status) <= _SEVERITY.index("degraded") < _SEVERITY.index(told)


def _is_due(incident: Row) -> bool:
    silence: timedelta = min(FIRST_REMINDER * 2 ** min(incident["alerts"] - 1, 10), LONGEST_SILENCE)
    return now() - datetime.fromisoformat(incident["alerted_at"]) >= silence


def _mark_told(workspace: Workspace, incident: Row, status: str) -> None:
    alerts = incident["alerts"] + 1 if status == incident["told"] else 1
    workspace.db.update("incidents", incident["id"], told=status, alerts=alerts, alerted_at=stamp())
