"""Alerts, and how a batch of them becomes one message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from urllib.parse import quote
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import TypeAdapter

from monitor.clock import now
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
# Look-alikes of the characters that chat services read as markup.
_INERT = str.maketrans("<>[]*~`|", "‹›⟦⟧∗∼ˋ∣")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Alert:
    site: str
    kind: str  # "changes", or one of STATES
    detail: str = ""
    keywords: list[str] = field(default_factory=list)
    changes: list[ChangeEntry] = field(default_factory=list)
    advice: str = ""  # the command to run
    html: str = ""  # the report's body

    @property
    def state(self) -> str:
        return tally(entry.kind for entry in self.changes) if self.kind == "changes" else STATES[self.kind]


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
        if topic in target.topics and site in (target.sites or [site]):
            moment = now().astimezone(ZoneInfo(target.timezone))
            digest_at = next(CronSim(target.digest, moment)) if target.digest else None
            ids.append(workspace.outbox.add(name, site, text_of(alert), version_id, digest_at))
    if report and ids:
        workspace.db.after_commit(
            lambda: workspace.outbox.rewrite(ids, text_of(replace(alert, html=Reports(workspace).fragment(report))))
        )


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


def subject(alerts: Sequence[Alert]) -> str:
    """It holds no text from any site."""
    sites = list(dict.fromkeys(alert.site for alert in alerts))
    if len(sites) > 1:
        changes = tally(entry.kind for alert in alerts for entry in alert.changes)
        return f"recordmon: {changes or 'maintenance'} on {len(sites)} sites"
    return f"{sites[0]}: {'; '.join(dict.fromkeys(alert.state for alert in alerts))}"


def short_body(alerts: Sequence[Alert], limit: int) -> str:
    """Plain text with the links, cut between entries to fit the service."""
    blocks = []
    several = len({alert.site for alert in alerts}) > 1
    for alert in alerts:
        if several or alert.kind != "changes":
            keywords = _inert(", ".join(filter(None, alert.keywords)), 100)
            heading = f"{alert.site}: {alert.state}" + (f" ({keywords})" if keywords else "")
            blocks.append("\n".join(filter(None, [heading, _inert(alert.detail, 400), alert.advice])))
        blocks += map(_entry_text, alert.changes)
    body = ""
    for shown, block in enumerate(blocks):
        if shown and len(body) + len(block) > limit - 40:
            return f"{body}… and {len(blocks) - shown} more"
        body += block + "\n"
    return body.rstrip()


def _entry_text(entry: ChangeEntry) -> str:
    facts = [
        f"{name}: {_inert(old, 80) or '(none)'} → {_inert(new, 80) or '(none)'}"
        for name, (old, new) in entry.differences.items()
    ]
    facts = facts or [_inert(text) for text in entry.details.values() if len(text) <= 40][:3]
    line = " · ".join([f"{entry.kind.capitalize()}: {_inert(entry.title, 120)}", *facts])
    return f"{line}\n{quote(entry.url, safe='/:?#&=%+,;!$')}" if entry.url else line


def _inert(text: str, limit: int = 300) -> str:
    text = _CONTROLS.sub(" ", text if len(text) <= limit else text[: limit - 1] + "…")
    return re.sub(r"\b_|_\b", "ˍ", text).translate(_INERT).replace("@", "@\u200b").replace("://", ":\u200b//")
