"""The one way to fetch: here or on a worker, by either fetcher, with good manners."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    aclosing,
    asynccontextmanager,
    contextmanager,
    nullcontext,
)
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from monitor.config import Config
from monitor.config.secrets import Secrets
from monitor.config.settings import Browser
from monitor.config.site import Site
from monitor.fetch.job import Fetch, Fetched, Job
from monitor.fetch.pacing import Pace, Pacer
from monitor.fetch.robots import Robots
from monitor.fetch.session import Memory, Session, is_plain

if TYPE_CHECKING:
    from monitor.fetch.chromium import Chromium

Run = Callable[[Job, Pace], Awaitable[Fetched]]
SESSIONS_A_BROWSER = 500  # then another takes over, so that no slow leak in it can add up over months
_CONNECTIONS = 16
_SITES_PER_SLOT = 4  # each open site holds a browser context or a connection, and its lock file


class Venue(Protocol):
    """Where jobs are done."""

    tabs: int
    connections: int

    def open(self, name: str, config: Config) -> AbstractAsyncContextManager[Run]: ...
    async def rest(self, after: float) -> None: ...
    async def aclose(self) -> None: ...


class Machine:
    """This one. It holds the browser, each site's cookies and each host's rules for as long as the process runs."""

    def __init__(self, settings: Browser) -> None:
        self.tabs, self.connections, self._path = settings.tabs, _CONNECTIONS, settings.path
        self._robots = Robots()
        self._memories: dict[str, Memory] = {}
        self._users: Counter[Chromium] = Counter()
        self._newest: Chromium | None = None
        self._sessions, self._last_use = 0, 0.0

    @asynccontextmanager
    async def open(self, name: str, config: Config) -> AsyncIterator[Run]:
        site = config.settings.sites[name]
        kept = config.folder / ".recordmon" / "sessions" / f"{name}.json"
        async with self.session(
            name, site, config.secrets, kept if site.login or site.fetcher == "auto" else None
        ) as run:
            yield run

    @asynccontextmanager
    async def session(self, name: str, site: Site, secrets: Secrets, kept: Path | None = None) -> AsyncIterator[Run]:
        if name not in self._memories:
            self._memories[name] = Memory()
            if kept:
                self._memories[name].cookies.load(kept)
        memory, borrowed = self._memories[name], ExitStack()
        try:
            session = Session(site, secrets, memory, self._robots, lambda: borrowed.enter_context(self._borrow()))
            async with aclosing(session):
                yield session.fetch
        finally:
            borrowed.close()
            if kept:
                memory.cookies.save(kept)

    async def rest(self, after: float) -> None:
        """Stop the browsers that are retired, or have had nothing to do for this many seconds."""
        is_idle = time.monotonic() - self._last_use >= after
        unused = [each for each, users in self._users.items() if not users and (is_idle or each is not self._newest)]
        for chromium in unused:
            del self._users[chromium]
        await asyncio.gather(*(chromium.stop() for chromium in unused))

    @contextmanager
    def _borrow(self) -> Iterator["Chromium"]:
        from monitor.fetch.chromium import Chromium  # Playwright takes a tenth of a second to import

        if self._newest not in self._users or self._sessions == SESSIONS_A_BROWSER:
            self._newest, self._sessions = Chromium(self._path), 0
        assert self._newest
        chromium, self._sessions = self._newest, self._sessions + 1
        self._users[chromium] += 1
        try:
            yield chromium
        finally:
            self._users[chromium] -= 1
            self._last_use = time.monotonic()

    async def aclose(self) -> None:
        await asyncio.gather(*(chromium.stop() for chromium in self._users))


class Fetcher:
    """Keeps each host's pace, and gives the venue no more than it has room for."""

    def __init__(self, venue: Venue) -> None:
        self.venue, self._pacer = venue, Pacer()
        self._tabs, self._connections = asyncio.Semaphore(venue.tabs), asyncio.Semaphore(venue.connections)
        self._browser_sites = asyncio.Semaphore(_SITES_PER_SLOT * venue.tabs)
        self._other_sites = asyncio.Semaphore(_SITES_PER_SLOT * venue.connections)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.venue.aclose()

    @asynccontextmanager
    async def session(self, name: str, config: Config) -> AsyncIterator[Fetch]:
        site = config.settings.sites[name]
        # A site may keep the last search in its session, and answer "page 2" from that.
        one_at_a_time = asyncio.Lock() if site.steps or site.form else nullcontext()

        async def fetch(job: Job) -> Fetched:
            capacity = self._connections if is_plain(site, job) else self._tabs
            async with one_at_a_time, self._pacer.search(job.item or site.url, site.delay, capacity) as pace:
                return await run(job, pace)

        sites = self._browser_sites if site.fetcher == "browser" else self._other_sites
        async with sites, self.venue.open(name, config) as run:
            yield fetch
