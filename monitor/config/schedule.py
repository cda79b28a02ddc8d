"""When a site is next due."""

import random
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim

from monitor.config.site import Site

_LONGEST_DEFAULT_JITTER = 60


def due_after(site: Site, moment: datetime) -> datetime:
    if site.cron:
        return next_cron_time(site.cron, site.timezone, moment)
    return moment + timedelta(seconds=site.every)


def next_cron_time(cron: str, timezone: str, moment: datetime) -> datetime:
    """In the hour that repeats as summer time ends, CronSim also gives times of the first round, which are past."""
    times = (each.astimezone(UTC) for each in CronSim(cron, moment.astimezone(ZoneInfo(timezone))))
    return next(each for each in times if each > moment)


def jitter(site: Site) -> timedelta:
    """A random wait, so that checks do not arrive like clockwork. A cron time is kept unless the site asks."""
    usual = 0 if site.cron else min(site.every / 20, _LONGEST_DEFAULT_JITTER)
    return timedelta(seconds=random.uniform(0, usual if site.jitter is None else site.jitter))


def next_due(name: str, site: Site, last_starts: Mapping[tuple[str, str], str]) -> datetime | None:
    """By the log, so that a restart keeps the schedule. None for a site with a search that never ran."""
    starts = [last_starts.get((name, keyword), "") for keyword in site.searches]
    return due_after(site, datetime.fromisoformat(min(starts))) if all(starts) else None


def is_overdue(site: Site, due: datetime, now: datetime) -> bool:
    """Later than a whole turn of its schedule, and than a slow run of all its pages could explain."""
    own_pages = site.max_pages if site.has_pages else 1
    pages = len(site.searches) * (own_pages + len(site.steps) + (site.follow.max_items if site.follow else 0))
    allowance = timedelta(seconds=600 + pages * (site.delay + site.timeout) + (site.jitter or 0))
    return now > max(due + allowance, min(due_after(site, due), due + timedelta(hours=1)))
