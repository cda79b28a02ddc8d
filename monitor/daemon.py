"""`serve`: the schedule, reloading, delivery and a clean stop."""

import asyncio
import logging
import signal
import sqlite3
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger
from filelock import Timeout

from monitor import schedule
from monitor.check.incidents import note_overdue
from monitor.check.outcome import Options, Outcome
from monitor.check.site import run_site
from monitor.check.wrappers import adopt
from monitor.config import Site, load_config
from monitor.errors import RecordmonError, UsageError
from monitor.fetch.fetcher import Fetcher
from monitor.report.delivery import check_targets, deliver, release_leftovers
from monitor.report.reports import Reports
from monitor.store.database import now
from monitor.store.workspace import Workspace

log = logging.getLogger(__name__)
_TICK_SECONDS = 1
_UPKEEP_SECONDS = 60
_DRAIN_SECONDS = 10  # that running checks get to end, once a stop is asked for


class SiteTrigger(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own cron trigger numbers weekdays from Monday and fires twice when summer time ends."""

    def __init__(self, site: Site) -> None:
        self.site = site

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return schedule.due_after(self.site, now) + schedule.jitter(self.site)


class Daemon:
    def __init__(self, workspace: Workspace, done: Callable[[Outcome], None]) -> None:
        self.workspace, self._done = workspace, done
        self.stopping = asyncio.Event()
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        self._sites: dict[str, Site] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._seen: dict[str | None, object] = {}  # the state of each site's wrapper file, and under None the config's
        self._started = now()

    async def serve(self) -> None:
        check_targets(self.workspace.config)
        try:
            lock = await self.workspace.lock("serve", wait=False).acquire()
        except Timeout:
            raise RecordmonError(f"recordmon is already serving {self.workspace.folder}") from None
        async with lock, Fetcher(self.workspace.config.settings.browser) as self._fetcher:
            for number in (signal.SIGINT, signal.SIGTERM):
                with suppress(NotImplementedError):  # Windows has no handlers in its event loop
                    asyncio.get_running_loop().add_signal_handler(number, self._on_signal)
            self._changed(None)
            self._reschedule()
            self._scheduler.add_job(self._tick, "interval", seconds=_TICK_SECONDS)
            self._scheduler.add_job(self._upkeep, "interval", seconds=_UPKEEP_SECONDS, next_run_time=now())
            self._scheduler.start()
            log.info("Watching %d site(s) in %s. Stop with Ctrl-C.", len(self._sites), self.workspace.folder)
            if "web" in self.workspace.config.settings.model_fields_set:
                log.warning("[web] has no effect: this version has no dashboard.")
            await self.stopping.wait()
            await self._drain()

    def _on_signal(self) -> None:
        if self.stopping.is_set():  # asked twice
            for task in self._tasks.values():
                task.cancel()
        self.stopping.set()

    async def _drain(self) -> None:
        self._scheduler.shutdown(wait=False)
        if tasks := list(self._tasks.values()):
            log.info("Stopping once the running checks have ended.")
            _, late = await asyncio.wait(tasks, timeout=_DRAIN_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _start(self, key: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Unless the same work is still running."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:  # the daemon outlives any one failure
                log.error(
                    "%s: %s", key, error, exc_info=not isinstance(error, RecordmonError | OSError | sqlite3.Error)
                )
            finally:
                del self._tasks[key]

        if key not in self._tasks and not self.stopping.is_set():
            self._tasks[key] = asyncio.create_task(guarded())

    async def check_now(self, name: str) -> None:
        async def run() -> None:
            if name in self.workspace.config.settings.sites:
                await run_site(self.workspace, self._fetcher, name, Options(keep_going=True), self._done)

        self._start(f"site {name}", run)

    def _reschedule(self) -> None:
        sites, last_checks = self.workspace.config.settings.sites, self.workspace.log.last_checks()
        for name in self._sites.keys() - sites.keys():
            self._scheduler.remove_job(name)
        for name, site in sites.items():
            if self._sites.get(name) != site:
                due = schedule.next_due(name, site, last_checks) or now()
                # The upper bound is for a log that was written while the clock ran ahead.
                start = min(max(due, now()), schedule.due_after(site, now()))
                job = {"id": name, "args": [name], "next_run_time": start, "replace_existing": True}
                self._scheduler.add_job(self.check_now, SiteTrigger(site), **job)
        self._sites = dict(sites)

    async def _tick(self) -> None:
        if self._changed(None):
            self._reload()
        for name in self._sites:
            if self._changed(name):
                self._start(f"wrapper {name}", partial(self._adopt, name))
        for target in self.workspace.config.settings.alerts:
            self._start(f"alerts to {target}", partial(deliver, self.workspace, target))

    def _changed(self, site: str | None) -> bool:
        path = self.workspace.config.path if site is None else self.workspace.versions.path(site)
        try:
            status = path.stat()
            state: object = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            state = None
        changed = self._seen.get(site, state) != state
        self._seen[site] = state
        return changed

    def _reload(self) -> None:
        try:
            config = load_config(self.workspace.config.path)
            check_targets(config)
        except UsageError as error:
            log.error("%s\nThe last good config keeps running.", error)
            return
        self.workspace.config = config
        self._reschedule()
        log.info("Reloaded %s: %d site(s).", config.path, len(self._sites))

    async def _adopt(self, name: str) -> None:
        """Report a bad edit now, and not only when the site is next due."""
        async with self.workspace.site_lock(name):
            try:
                log.info("%s uses version %d of its wrapper.", name, adopt(self.workspace, name).number)
            except UsageError as error:
                log.error("%s\nThe last good wrapper keeps running.", error)

    async def _upkeep(self) -> None:
        self._start("upkeep", self._tidy)

    async def _tidy(self) -> None:
        workspace = self.workspace
        await release_leftovers(workspace)
        Reports(workspace).drop_old_evidence()
        last_checks = workspace.log.last_checks()
        for name, site in self._sites.items():
            for keyword in site.searches:
                check = last_checks.get((name, keyword))
                due = check and max(
                    schedule.due_after(site, datetime.fromisoformat(check["started_at"])), self._started
                )
                if due and schedule.is_overdue(site, due, now()):
                    note_overdue(workspace, name, keyword, due)
