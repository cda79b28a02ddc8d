"""A target's own title and body. They are rendered in Jinja's sandbox, and that runs in ours, which has a deadline."""

from collections.abc import Sequence
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment

from monitor.alerts.messages import Alert, subject
from monitor.alerts.short_text import inert
from monitor.errors import RecordmonError
from monitor.report.change_entries import escaped_link, is_web_link

_LONGEST = 100_000


def rendered(template: str, alerts: Sequence[Alert], is_chat: bool) -> str:
    changes = [{"site": alert.site, **entry.as_json()} for alert in alerts for entry in alert.changes]
    context = {
        "site": ", ".join(dict.fromkeys(alert.site for alert in alerts)),
        "summary": subject(alerts),
        "changes": _for_chat(changes) if is_chat else changes,
    }
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, finalize=lambda value: "" if value is None else value
    )
    try:
        return environment.from_string(template).render(context).strip()[:_LONGEST]
    except Exception as error:  # a template can raise whatever its operators and filters do
        raise RecordmonError(f"{type(error).__name__}: {error}") from None


def _for_chat(value: Any) -> Any:
    """What a site wrote must not become markup or a mention."""
    if isinstance(value, dict):
        return {key: _for_chat(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_for_chat, value))
    if isinstance(value, str):
        return escaped_link(value) if is_web_link(value) else inert(value, _LONGEST)
    return value
