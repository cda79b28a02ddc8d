"""The one way to fetch: either fetcher, with good manners, under a deadline."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Self

from monitor.config import Browser, Site
from monitor.errors import PageError
from monitor.fetch.addresses import Boundary
from monitor.fetch.http import HttpSession
from monitor.fetch.pacing import Pacer
from monitor.fetch.robots import Robots
from monitor.fetch.visit import Request, Session, Visit

if TYPE_CHECKING:
    from playwright.async_api import StorageState

    from monitor.fetch.chromium import Chromium

Fetch = Callable[[Request], Awaitable[Visit]]
_CONNECTIONS = 16
_SITES_PER_SLOT = 4  # each open site holds a browser context or a connection, and its lock file


class Fetcher:
    """Holds the browser, each site's cookies and each host's rules and pace, for as long as the process runs."""

    def __init__(self, settings: Browser) -> None:
        self._settings = settings
        self._pacer, self._robots = Pacer(), Robots()
        self._chromium: Chromium | None = None
        sizes = {"browser": settings.tabs, "http": _CONNECTIONS}
        self._slots = {kind: asyncio.Semaphore(size) for kind, size in sizes.items()}
        self._sites = {kind: asyncio.Semaphore(_SITES_PER_SLOT * size) for kind, size in sizes.items()}
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)
        self._states: defaultdict[str, StorageState] = defaultdict(lambda: {})

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._chromium:
            await self._chromium.stop()

    @asynccontextmanager
    async def session(self, name: str, site: Site) -> AsyncIterator[Fetch]:
        kind, boundary = "http" if site.fetcher == "http" else "browser", Boundary(site.url)

        async def fetch(request: Request) -> Visit:
            async with _deadline(request.timeout):
                await boundary.require_inside(request.url)
                if site.robots:
                    await self._robots.require_allowed(request.url, http.read)
            async with self._pacer.turn(request.url, site.delay, self._slots[kind]):
                await session.prepare()  # a browser's start does not count against the page's deadline
                async with _deadline(request.timeout):
                    visit = await session.visit(request)
            if visit.retry_after and visit.page.status in (429, 503):
                self._pacer.hold_off(request.url, visit.retry_after)
            return visit

        async with (
            self._sites[kind],
            aclosing(HttpSession(self._jars[name], boundary, site.locale)) as http,
            aclosing(http if kind == "http" else self._browser_session(name, site, boundary)) as session,
        ):
            yield fetch

    def _browser_session(self, name: str, site: Site, boundary: Boundary) -> Session:
        from monitor.fetch.browser import BrowserSession  # Playwright takes a tenth of a second to import
        from monitor.fetch.chromium import Chromium

        self._chromium = self._chromium or Chromium(self._settings.path)
        return BrowserSession(self._chromium, self._states[name], boundary, site.locale)


@asynccontextmanager
async def _deadline(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise PageError(f"the page took longer than {seconds:g} s") from None
