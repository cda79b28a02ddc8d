"""The one way to fetch: here or on a worker, by either fetcher, with good manners."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from typing import Protocol, Self

from monitor import sandbox
from monitor.config import Config
from monitor.fetch.job import Fetch, Job
from monitor.fetch.policy.pacing import Pacer
from monitor.fetch.session import Run, is_plain
from monitor.verify.inputs import Fetched

_SITES_PER_SLOT = 4  # each open site holds a browser context or a connection, and its lock file


class Backend(Protocol):
    """Where jobs are done."""

    tabs: int
    connections: int

    def open(self, name: str, config: Config) -> AbstractAsyncContextManager[Run]: ...
    async def rest(self, after: float) -> None: ...
    async def aclose(self) -> None: ...


class Fetcher:
    """Keeps each host's pace, and gives the backend no more than it has room for."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self._pacer = backend, Pacer()
        self._tabs, self._connections = asyncio.Semaphore(backend.tabs), asyncio.Semaphore(backend.connections)
        self._browser_sites = asyncio.Semaphore(_SITES_PER_SLOT * backend.tabs)
        self._other_sites = asyncio.Semaphore(_SITES_PER_SLOT * backend.connections)

    async def __aenter__(self) -> Self:
        sandbox.prepare()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.backend.aclose()

    @asynccontextmanager
    async def session(self, name: str, config: Config) -> AsyncIterator[Fetch]:
        site = config.settings.sites[name]
        # A site may keep the last search in its session, and answer "page 2" from that.
        one_at_a_time = asyncio.Lock() if site.steps or site.form else nullcontext()

        held, taking = AsyncExitStack(), asyncio.Lock()
        has_context = site.fetcher == "browser"

        async def fetch(job: Job) -> Fetched:
            nonlocal has_context
            if not is_plain(site, job):
                async with taking:  # a site with shortcuts waits for room in the browser only once it needs some
                    if not has_context:
                        await held.enter_async_context(self._browser_sites)
                        has_context = True
            capacity = self._connections if is_plain(site, job) else self._tabs
            async with one_at_a_time, self._pacer.search(job.item or site.url, site.delay, capacity) as pace:
                return await run(job, pace)

        sites = self._browser_sites if has_context else self._other_sites
        async with sites, held, self.backend.open(name, config) as run:
            yield fetch
