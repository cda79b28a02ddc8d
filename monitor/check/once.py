"""One run of some sites, now, alerts included."""

import asyncio
from collections.abc import Callable, Sequence

from monitor.alerts.delivery import deliver_all
from monitor.alerts.sending import check_targets
from monitor.check.outcome import Options, Outcome
from monitor.check.site_run import run_site
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.local import LocalBackend
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace


async def run_once(
    workspace: Workspace, sites: Sequence[str], options: Options, done: Callable[[Outcome], None]
) -> None:
    check_targets(workspace.config)
    async with Fetcher(LocalBackend(workspace.config.settings.browser)) as fetcher:
        runs = (run_site(workspace, fetcher, name, options, done) for name in sites)
        results = await asyncio.gather(*runs, return_exceptions=True)
    if not options.dry_run:
        await deliver_all(workspace)
        Reports(workspace).drop_old_evidence()
    if error := next(filter(None, results), None):
        raise error
