"""Sending what is in the outbox, through Apprise. Each target is served on its own."""

import asyncio
import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from filelock import Timeout

from monitor.alerts.messages import Alert, codec, merged, short_body, subject
from monitor.config import Config
from monitor.errors import UsageError
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace

if TYPE_CHECKING:
    from apprise import Apprise

log = logging.getLogger(__name__)
_SEND_SECONDS = 60
_LONGEST_CHAT = 4000


def notifier(config: Config, name: str) -> "Apprise":
    from apprise import Apprise  # a workspace without alerts does not pay for its import

    logging.getLogger("apprise").propagate = False  # its log lines can hold a URL's secrets
    apprise = Apprise()
    if not apprise.add(config.settings.alerts[name].url) or len(apprise) != 1:
        raise UsageError(f"{config.path}: alerts.{name}.url: Apprise cannot use this URL; it must name one service")
    return apprise


def check_targets(config: Config) -> None:
    for name in config.settings.alerts:
        notifier(config, name)


async def send(workspace: Workspace, target: str, alerts: Sequence[Alert]) -> str | None:
    """Send one message. Returns why that failed, if it did."""
    apprise = notifier(workspace.config, target)
    service, title = apprise[0], subject(alerts)
    formats = service.notify_format if isinstance(service.notify_format, tuple) else (service.notify_format,)
    # Mail prefers HTML and has room for it. Chat services that take a little HTML do not.
    if formats[0] == service.resolve_format("html") == "html" and service.body_maxlen > 30_000:
        form, body = "html", Reports(workspace).render("alert.html", subject=title, alerts=alerts)
        service.body_maxlen = len(body)
    else:
        form, body = "text", short_body(alerts, min(service.body_maxlen - len(title), _LONGEST_CHAT))
    complaints: list[str] = []

    def notify() -> bool:
        result = apprise.notify(
            body,
            title,
            body_format=form,
            timeout=_SEND_SECONDS,
            log_level=logging.WARNING,
            log_callback=lambda entry, _: complaints.append(entry.message),
        )
        return bool(result)

    thread = ThreadPoolExecutor(1)  # its own, so that dead targets cannot use up a shared pool
    try:
        delivered = await asyncio.get_running_loop().run_in_executor(thread, notify)
    finally:
        thread.shutdown(wait=False)
    return None if delivered else _why(str(service.service_name), complaints)


def _why(service: str, complaints: list[str]) -> str:
    """In our own words, because Apprise's may quote the URL."""
    said = " ".join(complaints).lower()
    if status := re.search(r"error=(\d{3})\b", said):
        return f"{service} answered HTTP {status[1]}"
    return (
        f"{service} could not be reached, or refused the login"
        if "connection" in said
        else f"{service} did not take the message"
    )


async def deliver(workspace: Workspace, target: str, retry_now: bool = False) -> None:
    """Send what is due: one message for each site, or one in all for a digest."""
    if not workspace.outbox.due(target, retry_now):
        return
    async with workspace.lock(f"target-{target}"):
        rows = sorted(workspace.outbox.due(target, retry_now), key=attrgetter("site"))
        digest = workspace.config.settings.alerts[target].digest
        batches = [list(batch) for _, batch in groupby(rows, lambda row: digest or row.site)]
        failures = 0
        for batch in sorted(batches, key=lambda batch: batch[0].attempts):
            # After two failures the target is taken for dead; one alone may be that message's fault.
            if failures < 2:
                error = await send(workspace, target, merged([codec().validate_json(row.alert) for row in batch]))
            if error:
                failures += 1
                workspace.outbox.failed(batch, error)
            else:
                workspace.outbox.sent(batch)
        if failures:
            log.warning("Alerts to %s are kept for another try: %s.", target, error or "a message was refused")


async def release_leftovers(workspace: Workspace) -> None:
    """Alerts of a run that was killed are still held."""
    for site in workspace.outbox.held_sites():
        with suppress(Timeout):
            async with workspace.site_lock(site, wait=False):
                workspace.outbox.release(site)


async def deliver_all(workspace: Workspace) -> None:
    await release_leftovers(workspace)
    await asyncio.gather(*(deliver(workspace, target, retry_now=True) for target in workspace.config.settings.alerts))
