"""`serve`: checks on schedule, reloading, delivery, upkeep and a clean stop."""

import asyncio
import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from filelock import Timeout

from monitor import sandbox
from monitor.alerts.delivery import deliver, release_leftovers
from monitor.alerts.incidents import note_overdue
from monitor.alerts.sending import check_targets
from monitor.check.outcome import Options, Outcome
from monitor.check.site_run import run_site
from monitor.check.versioning import adopt
from monitor.clock import now
from monitor.config import load_config, schedule
from monitor.config.settings import Settings
from monitor.errors import RecordmonError, UsageError, needing_extra
from monitor.fetch.fetcher import Backend, Fetcher
from monitor.fetch.local import LocalBackend
from monitor.report.reports import Reports
from monitor.serve.heartbeat import beat
from monitor.serve.scheduler import Scheduler
from monitor.stopping import on_stop
from monitor.store.workspace import Workspace

log = logging.getLogger(__name__)
IDLE_SECONDS = 20  # after which the browser and the sandbox's processes are ended
_UPKEEP_SECONDS = 60
_DRAIN_SECONDS = 10  # that running checks get to end, once a stop is asked for
_CLOCK_JUMP = timedelta(seconds=30)


class Daemon:
    def __init__(self, workspace: Workspace, done: Callable[[Outcome], None]) -> None:
        self.workspace, self._show = workspace, done
        self.stopping = asyncio.Event()
        self._scheduler = Scheduler(self.check_now)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._seen: dict[str | None, object] = {}  # the state of each site's wrapper file, and under None the config's
        self._last_started: dict[str, float] = {}
        self.counts: Counter[str] = Counter()
        self.refused_edits: dict[str | None, str] = {}  # why, for a wrapper's file and under None for the config
        self._planned_at: dict[str, datetime] = {}  # before that, a site was not ours to check
        self._storage_trouble = ""

    async def serve(self) -> None:
        settings = self.workspace.config.settings
        check_targets(self.workspace.config)
        async with AsyncExitStack() as running:
            try:
                await running.enter_async_context(await self.workspace.lock("serve", wait=False).acquire())
            except Timeout:
                raise RecordmonError(f"recordmon is already serving {self.workspace.folder}") from None
            self.fetcher = await running.enter_async_context(Fetcher(_backend(settings)))
            if settings.web.enabled:
                from monitor.web.server import dashboard

                await running.enter_async_context(dashboard(self))
            on_stop(self._on_signal)
            self._changed(None)
            self._plan(anew=True)
            self._scheduler.start()
            log.info("Watching %d site(s) in %s. Stop with Ctrl-C.", len(settings.sites), self.workspace.folder)
            await self._tick_until_stopped()
            await self._drain()

    @property
    def trouble(self) -> str:
        """What keeps the daemon as a whole from its work, if anything does."""
        return "the scheduler is stuck" if self._scheduler.is_stuck else self._storage_trouble

    def is_checking(self, name: str) -> bool:
        return f"site {name}" in self._tasks

    async def check_now(self, name: str, trust_empty: bool = False) -> None:
        async def run() -> None:
            site = self.workspace.config.settings.sites.get(name)
            if site and not site.paused:
                options = Options(keep_going=True, trust_empty=trust_empty)
                started = partial(self._scheduler.note_start, name)
                await run_site(self.workspace, self.fetcher, name, options, self._done, started)

        self._start(f"site {name}", run)

    async def check_anew(self, name: str, trust_empty: bool = False) -> None:
        """For a check that has to come after a change, which one that is under way has not seen."""
        if running := self._tasks.get(f"site {name}"):
            await asyncio.wait([running])
        await self.check_now(name, trust_empty)

    def reload(self) -> None:
        if not self._changed(None):
            return
        try:
            config = load_config(self.workspace.config.path, "serving")
            check_targets(config)
        except UsageError as error:
            log.error("%s\nThe last good config keeps running.", error)
            self.refused_edits[None] = str(error)
            return
        self.refused_edits.pop(None, None)
        before = self.workspace.config.settings
        for table in ("browser", "web", "queue"):
            if _read_at_start(config.settings, table) != _read_at_start(before, table):
                log.warning("The change of [%s] takes effect when `serve` is started again.", table)
        changed = (name for name, site in config.settings.sites.items() if site != before.sites.get(name))
        self._planned_at |= dict.fromkeys(changed, now())
        self.workspace.take_config(config)
        self._plan()
        log.info("Reloaded %s: %d site(s).", config.path, len(config.settings.sites))

    def _done(self, outcome: Outcome) -> None:
        self._storage_trouble = "checks cannot be stored" if outcome.is_lost else ""
        self.counts[outcome.verdict.status] += 1
        with suppress(OSError):  # the log may be on the disk that is full
            self._show(outcome)

    def _on_signal(self) -> None:
        if self.stopping.is_set():  # asked twice
            for task in self._tasks.values():
                task.cancel()
        self.stopping.set()

    async def _drain(self) -> None:
        self._scheduler.stop()
        if tasks := list(self._tasks.values()):
            log.info("Stopping once the running checks have ended.")
            _, late = await asyncio.wait(tasks, timeout=_DRAIN_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _start(self, key: str, work: Callable[[], Coroutine[Any, Any, None]], every: float = 0) -> None:
        """Unless the same work is still running, or last started less than `every` seconds ago."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:  # the daemon outlives any one failure
                is_expected = isinstance(error, RecordmonError | OSError | sqlite3.Error)
                log.error("%s: %s", key, error, exc_info=not is_expected)
            finally:
                del self._tasks[key]

        is_due = key not in self._last_started or time.monotonic() - self._last_started[key] >= every
        if is_due and key not in self._tasks and not self.stopping.is_set():
            self._tasks[key], self._last_started[key] = asyncio.create_task(guarded()), time.monotonic()

    def _plan(self, anew: bool = False) -> None:
        sites = self.workspace.config.settings.sites
        if anew:
            self._planned_at = dict.fromkeys(sites, now())
        self._scheduler.plan(sites, self.workspace.log.last_starts(), anew)

    async def _tick_until_stopped(self) -> None:
        """By the monotonic clock, which is how a jump of the other one shows."""
        while not self.stopping.is_set():
            before, ticked = now(), time.monotonic()
            self._start("reloading", self._tick)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), 1)
            jump = now() - before - timedelta(seconds=time.monotonic() - ticked)
            if abs(jump) > _CLOCK_JUMP:
                self._start("the clock", partial(self._follow_clock, jump))

    async def _tick(self) -> None:
        self.reload()
        settings = self.workspace.config.settings
        for name in settings.owners:
            if self._changed(name):
                self._start(f"wrapper {name}", partial(self._adopt, name))
        for target in settings.alerts:
            self._start(f"alerts to {target}", partial(deliver, self.workspace, target))
        if settings.heartbeat and not self.trouble:
            self._start("heartbeat", partial(beat, settings.heartbeat.url), settings.heartbeat.every)
        self._start("upkeep", self._tidy, _UPKEEP_SECONDS)
        self._start("resting", partial(self.fetcher.backend.rest, IDLE_SECONDS))
        sandbox.rest(IDLE_SECONDS)

    async def _follow_clock(self, jump: timedelta) -> None:
        way = "forward" if jump > timedelta() else "back"
        log.warning(
            "The clock has jumped %s by %.0f s, so the schedule is planned anew.", way, abs(jump.total_seconds())
        )
        self._plan(anew=True)
        self.workspace.outbox.shift(min(jump, timedelta()))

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

    async def _adopt(self, name: str) -> None:
        """Report a bad edit now, and not only when the site is next due."""
        async with self.workspace.site_lock(name):
            try:
                log.info("%s uses version %d of its wrapper.", name, adopt(self.workspace, name).number)
                self.refused_edits.pop(name, None)
            except UsageError as error:
                self.refused_edits[name] = str(error)
                log.error("%s\nThe last good wrapper keeps running.", error)

    async def _tidy(self) -> None:
        workspace = self.workspace
        await release_leftovers(workspace)
        Reports(workspace).drop_old_evidence()
        workspace.pictures.drop_old()
        last_checks = workspace.log.last_checks()
        for name, site in workspace.config.settings.sites.items():
            keywords = () if site.paused else site.searches
            for check in filter(None, (last_checks.get((name, keyword)) for keyword in keywords)):
                due = max(schedule.due_after(site, datetime.fromisoformat(check.started_at)), self._planned_at[name])
                if schedule.is_overdue(site, due, now()):
                    note_overdue(workspace, name, check.keyword, due)


def _read_at_start(settings: Settings, table: str) -> object:
    return settings.model_dump(include={table}, exclude={"web": {"timezone"}})


def _backend(settings: Settings) -> Backend:
    if settings.queue is None:
        return LocalBackend(settings.browser)
    with needing_extra("queue"):
        from monitor.fetch.remote.dispatcher import RemoteBackend
    return RemoteBackend(settings.queue)
