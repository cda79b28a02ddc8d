"""Incidents: one alert when a search goes wrong, reminders at growing intervals, and one alert when it recovers."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from monitor.alerts.messages import Alert, enqueue
from monitor.clock import now, stamp
from monitor.report.times import named_time
from monitor.report.wrapper_report import WrapperReport
from monitor.store.rows import Incident
from monitor.store.workspace import Workspace
from monitor.verify.explanation import TROUBLE
from monitor.verify.verdict import Verdict

FIRST_REMINDER = timedelta(hours=6)  # each later one waits twice as long
LONGEST_SILENCE = timedelta(days=7)
_LONG_SHOT = 0.3  # a repair's confidence
_SEVERITY = ("incomplete", "degraded", "overdue", "failed", "blocked", "broken")
_PASSING = ("incomplete", "failed")  # these often mend themselves, so they alert only after several checks in a row


def note_check(
    workspace: Workspace,
    site: str,
    verdict: Verdict,
    patience: int,
    evidence: Path | None,
    report: WrapperReport | None,
) -> None:
    """The report is that of a breakage or proposal that this check has just found. The evidence is its file."""
    incident = workspace.incidents.of(site).get(verdict.keyword)
    # Trouble with its items' pages has an incident of its own.
    status: str = verdict.own_status
    if status not in TROUBLE:
        if verdict.is_complete:
            if incident:
                _close(workspace, incident, quietly=status == "repaired")  # a repair has its own alert
            return
        status = "incomplete"
    incident = incident or Incident(site=site, keyword=verdict.keyword, status=status, opened_at=stamp())
    incident = replace(
        incident,
        status=status,
        message=verdict.message,
        in_a_row=incident.in_a_row + 1 if status == incident.status else 1,
        report=evidence.name if evidence else incident.report,
    )
    is_proposal = report is not None and report.kind == "proposal"
    is_first_proposal = is_proposal and len(workspace.repairs.proposals(site)) == 1
    is_lasting = status not in _PASSING or incident.in_a_row >= patience or is_proposal
    if verdict.attempt and verdict.attempt.outcome == "applied" and status == "degraded":
        incident = _told(incident, status)  # by the repair's own alert
    elif is_lasting and (is_first_proposal or _is_news(incident, status) or _is_due(incident)):
        since = f"Trouble since {named_time(incident.opened_at, workspace.config.zone)}. " if incident.told else ""
        is_offered = is_proposal and not _is_a_long_shot(verdict)
        alert = Alert(site, "proposal" if is_offered else status, since + verdict.message, [verdict.keyword])
        if address := workspace.config.settings.web.address():  # whose overview says what to do
            alert = replace(alert, link=f"{address}/")
        if report and is_offered:
            alert = replace(alert, advice=f"To accept: {report.command}", link=report.link)
        enqueue(workspace, alert, report=report)
        incident = _told(incident, status)
    workspace.incidents.save(incident)


def note_overdue(workspace: Workspace, site: str, keyword: str, due: datetime) -> None:
    with workspace.db.transaction():
        incident = workspace.incidents.of(site).get(keyword)
        incident = incident or Incident(site=site, keyword=keyword, status="overdue", opened_at=stamp())
        if _is_news(incident, "overdue") or _is_due(incident):
            detail = f"A check was due at {named_time(due, workspace.config.zone)} and has not ended."
            enqueue(workspace, Alert(site, "overdue", detail, [keyword]))
            workspace.incidents.save(_told(incident, "overdue"))
            workspace.outbox.release(site)


def close_others(workspace: Workspace, site: str, keywords: Collection[str]) -> None:
    """Those of keywords that have left the config."""
    for keyword, incident in workspace.incidents.of(site).items():
        if keyword not in keywords:
            _close(workspace, incident, quietly=True)


def _close(workspace: Workspace, incident: Incident, quietly: bool) -> None:
    workspace.incidents.save(replace(incident, closed_at=stamp()))
    workspace.repairs.drop_proposals(incident.site)
    if incident.told and not quietly:
        detail = f"The trouble began at {named_time(incident.opened_at, workspace.config.zone)}."
        enqueue(workspace, Alert(incident.site, "recovered", detail, [incident.keyword]))


def _is_a_long_shot(verdict: Verdict) -> bool:
    """Such a page is likelier an error's than a new design, so the alert does not urge its repair on anybody."""
    repair = verdict.attempt.repair if verdict.attempt else None
    return repair is not None and repair.candidate is not None and repair.candidate.confidence < _LONG_SHOT


def _is_news(incident: Incident, status: str) -> bool:
    """It is worse than people were told, or records flow again. A broken site that is also down is no news."""
    told = incident.told
    if told is None or _SEVERITY.index(status) > _SEVERITY.index(told):
        return True
    return _SEVERITY.index(status) <= _SEVERITY.index("degraded") < _SEVERITY.index(told)


def _is_due(incident: Incident) -> bool:
    silence: timedelta = min(FIRST_REMINDER * 2 ** min(incident.alerts - 1, 10), LONGEST_SILENCE)
    # It may have been told under a clock that ran ahead.
    return abs(now() - datetime.fromisoformat(incident.alerted_at or incident.opened_at)) >= silence


def _told(incident: Incident, status: str) -> Incident:
    alerts = incident.alerts + 1 if status == incident.told else 1
    return replace(incident, told=status, alerts=alerts, alerted_at=stamp())
