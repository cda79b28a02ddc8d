"""A worker's sessions. Each stays open for a while, since a site's next job is likely to follow."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from monitor import toml_files
from monitor.config.secrets import Secrets
from monitor.config.site import Site
from monitor.fetch.local import LocalBackend
from monitor.fetch.remote.wire import Order
from monitor.fetch.session import Run

_OPEN_SECONDS = 20  # that a site's idle context stays open
_MOST_OPEN = 8
_JOBS_A_CONTEXT = 200


@dataclass(eq=False)
class OpenSite:
    key: str
    run: Run
    site: Site
    closing: AsyncExitStack
    users: int = 0
    jobs: int = 0
    used: float = field(default_factory=time.monotonic)


class OpenSites:
    def __init__(self, machine: LocalBackend) -> None:
        self._machine = machine
        self._sites: list[OpenSite] = []

    @asynccontextmanager
    async def use(self, order: Order) -> AsyncIterator[OpenSite]:
        key = json.dumps([order.name, order.site])
        opened = next((each for each in self._sites if each.key == key and each.jobs < _JOBS_A_CONTEXT), None)
        if opened is None:
            secrets, closing = Secrets("on a worker"), AsyncExitStack()
            site = toml_files.validated(Site, secrets.expanded(order.site, f"sites.{order.name}"), "on a worker")
            # Workspaces that share this worker may use one name for different sites.
            run = await closing.enter_async_context(self._machine.session(f"{order.name} {site.url}", site, secrets))
            self._sites.append(opened := OpenSite(key, run, site, closing))
        opened.users += 1
        opened.jobs += 1
        try:
            yield opened
        finally:
            opened.users -= 1
            opened.used = time.monotonic()

    async def close_idle(self) -> None:
        idle = sorted((each for each in self._sites if not each.users), key=lambda each: -each.used)
        old = idle[_MOST_OPEN:] + [each for each in idle[:_MOST_OPEN] if time.monotonic() - each.used > _OPEN_SECONDS]
        self._sites = [each for each in self._sites if each not in old]
        await asyncio.gather(*(each.closing.aclose() for each in old), return_exceptions=True)
