"""Sending what is in the outbox. Each target is served on its own."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from filelock import Timeout

from monitor.alerts.failure import Failure
from monitor.alerts.messages import codec, merged
from monitor.alerts.sending import send
from monitor.clock import now
from monitor.store.rows import UnsentAlert
from monitor.store.workspace import Workspace

log = logging.getLogger(__name__)
_FAILURES_OF_A_DEAD_TARGET = 2


async def deliver(workspace: Workspace, target: str, retry_now: bool = False) -> None:
    """Send what is due: one message for each site, or one in all for a digest."""
    settings = workspace.config.settings.alerts.get(target)
    if (settings and settings.is_quiet_at(now())) or not workspace.outbox.due(target, retry_now):
        return
    async with workspace.target_lock(target):
        if target not in workspace.config.settings.alerts:  # it has been removed meanwhile
            return
        is_digest = bool(workspace.config.settings.alerts[target].digest)
        failures: list[Failure] = []
        for batch in _batches(workspace.outbox.due(target, retry_now), is_digest):
            dead_ends = [each for each in failures if each.kind != "refused" and not each.reached]
            reached = batch[0].recipients
            if len(dead_ends) >= _FAILURES_OF_A_DEAD_TARGET:
                failure: Failure | None = replace(dead_ends[-1], kind="unavailable", reached=reached)
            else:
                alerts = merged([codec().validate_json(row.alert) for row in batch])
                failure = await send(workspace, target, alerts, reached)
            if failure:
                failures.append(failure)
                workspace.outbox.failed(batch, failure.why, failure.reached, failure.kind == "unanswered")
            else:
                workspace.outbox.sent(batch)
        if failures:
            log.warning("Alerts to %s are kept for another try: %s.", target, failures[-1].why)


def _batches(rows: Sequence[UnsentAlert], is_digest: bool) -> list[list[UnsentAlert]]:
    """Alerts that some recipients have already go apart from those that are news to all."""
    batches = defaultdict(list)
    for row in rows:
        batches[is_digest or row.site, row.recipients].append(row)
    return sorted(batches.values(), key=lambda batch: (not batch[0].recipients, batch[0].attempts))


async def release_leftovers(workspace: Workspace) -> None:
    """Alerts of a run that was killed are still held."""
    workspace.outbox.bring_back()
    for site in workspace.outbox.held_sites():
        with suppress(Timeout):
            async with workspace.site_lock(site, wait=False):
                workspace.outbox.release(site)


async def deliver_all(workspace: Workspace) -> None:
    await release_leftovers(workspace)
    await asyncio.gather(*(deliver(workspace, target, retry_now=True) for target in workspace.config.settings.alerts))
