"""Alerts, and how a batch of them becomes one message."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter

from monitor.clock import now
from monitor.config.schedule import next_cron_time
from monitor.report.change_entries import ChangeEntry, tally
from monitor.report.reports import Reports
from monitor.report.wrapper_report import WrapperReport
from monitor.store.workspace import Workspace

STATES = {
    "repaired": "wrapper repaired",
    "proposal": "a repair is waiting for you",
    "broken": "wrapper broken",
    "degraded": "a field is lost",
    "blocked": "blocked",
    "failed": "checks are failing",
    "incomplete": "only part of the results is read",
    "overdue": "checks are overdue",
    "recovered": "recovered",
    "test": "test alert",
}


@dataclass(frozen=True)
class Alert:
    site: str
    kind: str  # "changes", or one of STATES
    detail: str = ""
    keywords: list[str] = field(default_factory=list)
    changes: list[ChangeEntry] = field(default_factory=list)
    advice: str = ""  # the command to run
    html: str = ""  # the report's body
    link: str = ""  # to its page in the dashboard

    @property
    def state(self) -> str:
        return tally(entry.kind for entry in self.changes) if self.kind == "changes" else STATES[self.kind]

    def as_json(self) -> dict[str, object]:
        about = {"site": self.site, "kind": self.kind, "state": self.state, "message": self.detail or None}
        keywords = list(filter(None, dict.fromkeys([*self.keywords, *(each.keyword for each in self.changes)])))
        return {
            **about,
            "keywords": keywords,
            "link": self.link or None,
            "changes": [each.as_json() for each in self.changes],
        }


@cache
def codec() -> TypeAdapter[Alert]:
    return TypeAdapter(Alert)


def enqueue(
    workspace: Workspace, alert: Alert, version_id: int | None = None, report: WrapperReport | None = None
) -> None:
    """Put it in the outbox of each target that wants it. Its report joins it once the transaction is committed."""
    topic = "changes" if alert.kind == "changes" else "maintenance"
    site = workspace.config.settings.owners.get(alert.site, alert.site)

    def text_of(each: Alert) -> str:
        return workspace.config.secrets.hide(codec().dump_json(each).decode())

    ids = []
    for name, target in workspace.config.settings.alerts.items():
        if target.wants(topic, site):
            digest_at = next_cron_time(target.digest, target.timezone, now()) if target.digest else None
            ids.append(workspace.outbox.add(name, site, text_of(alert), version_id, digest_at))
    if report and ids:
        workspace.db.after_commit(
            lambda: workspace.outbox.rewrite(ids, text_of(replace(alert, html=Reports(workspace).fragment(report))))
        )


def retract(workspace: Workspace, version_ids: Sequence[int], names: Collection[str]) -> None:
    """Takes what these versions read for these fields out of the alerts that are yet to be sent."""

    def without(entry: ChangeEntry) -> ChangeEntry:
        details = {name: text for name, text in entry.details.items() if name not in names}
        differences = {name: texts for name, texts in entry.differences.items() if name not in names}
        values = {name: None if name in names else value for name, value in entry.values.items()}
        return replace(entry, details=details, differences=differences, values=values)

    for row in workspace.outbox.of_versions(version_ids):
        alert = codec().validate_json(row.alert)
        rest = [each for each in map(without, alert.changes) if each.differences or each.kind in ("new", "removed")]
        if rest:
            workspace.outbox.rewrite([row.id], codec().dump_json(replace(alert, changes=rest)).decode())
        elif alert.changes:
            workspace.outbox.sent([row])


def merged(alerts: Sequence[Alert]) -> list[Alert]:
    """For each site, its changes as one alert, and neighbouring alerts of one kind as one."""
    by_site: dict[str, list[Alert]] = {}
    for alert in alerts:
        earlier = by_site.setdefault(alert.site, [])
        states = [at for at, each in enumerate(earlier) if (each.kind == "changes") == (alert.kind == "changes")]
        if states and (twin := earlier[states[-1]]).kind == alert.kind and not (twin.html and alert.html):
            keywords = list(dict.fromkeys(twin.keywords + alert.keywords))
            earlier[states[-1]] = replace(
                twin, keywords=keywords, changes=twin.changes + alert.changes, html=twin.html or alert.html
            )
        else:
            earlier.append(alert)
    return [alert for each in by_site.values() for alert in each]


def picture_of(alerts: Sequence[Alert]) -> str | None:
    """That of the first change, since some services send each picture as a message of its own."""
    return next((entry.picture for alert in alerts for entry in alert.changes), None)


def subject(alerts: Sequence[Alert]) -> str:
    """It holds no text from any site."""
    sites = list(dict.fromkeys(alert.site for alert in alerts))
    if len(sites) > 1:
        changes = tally(entry.kind for alert in alerts for entry in alert.changes)
        return f"recordmon: {changes or 'maintenance'} on {len(sites)} sites"
    return f"{sites[0]}: {'; '.join(dict.fromkeys(alert.state for alert in alerts))}"
