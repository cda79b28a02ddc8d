"""Looking over an installation and its workspace. No site is fetched, and no alert is sent."""

import os
import shutil
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from monitor import toml_files
from monitor.alerts.sending import service_name
from monitor.check.site_run import check_field_names
from monitor.config import Config, load_config
from monitor.errors import RecordmonError, needing_extra
from monitor.fetch.browser.chromium import Chromium
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper

LOW_DISK = 500_000_000


class _Caution(RecordmonError):
    """It works, but not for long or not as it should."""


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "warning", "failed"]
    message: str


async def examine(path: Path) -> AsyncIterator[Finding]:
    try:
        config = load_config(path, "serving")
    except RecordmonError as error:
        yield Finding("config", "failed", str(error))
        yield await _finding("browser", partial(_browser, None))
        return
    settings = config.settings
    searches = sum(len(site.searches) for site in settings.sites.values())
    yield Finding("config", "ok", f"{len(settings.sites)} site(s) with {searches} search(es)")
    if settings.queue:
        yield await _finding("queue", partial(_queue, settings.queue.url))
    elif any(site.fetcher != "http" for site in settings.sites.values()) or not settings.sites:
        yield await _finding("browser", partial(_browser, settings.browser.path))
    for name in settings.sites:
        yield await _finding(f"wrapper {name}", partial(_wrapper, config, name))
    yield await _finding("database", partial(_database, config))
    for name in settings.alerts:
        yield await _finding(f"alerts to {name}", partial(_target, config, name))
    if not settings.alerts:
        yield Finding("alerts", "warning", 'nobody is told of anything; add [alerts.NAME] with url = "..."')


async def _finding(subject: str, look: Callable[[], Awaitable[str]]) -> Finding:
    try:
        return Finding(subject, "ok", await look())
    except (RecordmonError, OSError, sqlite3.Error) as error:
        return Finding(subject, "warning" if isinstance(error, _Caution) else "failed", str(error))


async def _browser(setting: str | None) -> str:
    chromium = Chromium(setting)
    try:
        browser = await chromium.browser()
        return f"Chromium {browser.version} starts"
    finally:
        await chromium.stop()


async def _queue(url: str) -> str:
    with needing_extra("queue"):
        from redis import RedisError

        from monitor.fetch.remote import wire
    try:
        async with aclosing(wire.connect(url)) as redis:
            if not await redis.exists(wire.ALIVE):
                raise RecordmonError(wire.NO_WORKER)
    except RedisError as error:
        raise RecordmonError(f"Redis cannot be used: {error}") from None
    return "Redis answers, and a worker is alive"


async def _wrapper(config: Config, name: str) -> str:
    site = config.settings.sites[name]
    paths = [config.folder / "wrappers" / f"{each}.toml" for each in site.wrappers(name)]
    wrappers = [parse_wrapper(toml_files.read_text(path), path) for path in paths]
    if wrappers[0].pending:
        return "it is learned when a check first finds something"
    fields = {key: each for wrapper in wrappers for key, each in wrapper.fields.items()}
    check_field_names(config, name, fields)
    if lost := [key for key, each in fields.items() if each.lost and not (each.gone or each.optional)]:
        raise _Caution(f"a repair did not find {', '.join(lost)} again")
    if not all(os.access(path.parent, os.W_OK) for path in paths):
        raise _Caution("its folder is read-only, so a repair cannot be written to the file")
    unused = [each.named_field or "stock" for each in site.alert_when if not each.applies_to(fields)]
    return ", ".join(fields) + (f"; the default conditions on {', '.join(unused)} do not apply" if unused else "")


async def _database(config: Config) -> str:
    with Workspace(config) as workspace:
        if verdict := workspace.db.damage():
            raise RecordmonError(f"{workspace.db.path} is damaged ({verdict}); restore it from a backup")
        await workspace.db.wait_until_free()
        size, free = workspace.db.path.stat().st_size, shutil.disk_usage(workspace.folder).free
    if free < LOW_DISK:
        raise _Caution(f"its disk has only {free / 1e6:.0f} MB free")
    return f"SQLite {sqlite3.sqlite_version}, sound and writable, {size / 1e6:.1f} MB, with {free / 1e9:.1f} GB free"


async def _target(config: Config, name: str) -> str:
    service = service_name(config, name)
    with Workspace(config) as workspace:
        for waiting in workspace.outbox.waiting():
            if waiting.target == name and waiting.error:
                raise RecordmonError(f"{waiting.alerts} alert(s) are undelivered: {waiting.error}")
    return f"a usable {service} address; `recordmon alerts test {name}` sends a message"
