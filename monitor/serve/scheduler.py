"""Each site's place in APScheduler."""

import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor.clock import now
from monitor.config import schedule
from monitor.config.site import Site

STUCK_SECONDS = 30
_PULSE = " pulse"  # no site can have this name


class SiteTrigger(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own cron trigger numbers weekdays from Monday and fires twice when summer time ends."""

    def __init__(self, site: Site) -> None:
        self.site = site

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return schedule.due_after(self.site, now) + schedule.jitter(self.site)


class Scheduler:
    def __init__(self, check: Callable[[str], Awaitable[object]]) -> None:
        self._check = check
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        self._sites: dict[str, Site] = {}
        self._last_pulse = time.monotonic()

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def plan(self, sites: Mapping[str, Site], last_starts: Mapping[tuple[str, str], str], anew: bool = False) -> None:
        """Sites that are as they were keep their times, unless all is to be planned anew."""
        sites = {name: site for name, site in sites.items() if not site.paused}
        for name in self._sites.keys() - sites.keys():
            self._scheduler.remove_job(name)
        for name, site in sites.items():
            if anew or self._sites.get(name) != site:
                due = schedule.next_due(name, site, last_starts) or now()
                # The upper bound is for a log that was written while the clock ran ahead.
                start = min(max(due, now()), schedule.due_after(site, now()))
                job = {"id": name, "args": [name], "next_run_time": start, "replace_existing": True}
                self._scheduler.add_job(self._check, SiteTrigger(site), **job)
        self._scheduler.add_job(self._pulse, "interval", seconds=1, id=_PULSE, replace_existing=True)
        self._sites = dict(sites)

    def note_start(self, name: str) -> None:
        """The interval runs from the real start, so sites that had to queue together spread out by themselves."""
        if (site := self._sites.get(name)) and not site.cron and self._scheduler.running:
            self._scheduler.modify_job(name, next_run_time=SiteTrigger(site).get_next_fire_time(None, now()))

    @property
    def is_stuck(self) -> bool:
        return time.monotonic() - self._last_pulse > STUCK_SECONDS

    async def _pulse(self) -> None:
        self._last_pulse = time.monotonic()
