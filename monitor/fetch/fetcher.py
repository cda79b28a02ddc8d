"""The one way to fetch: either fetcher, paced, under a deadline."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Self

from monitor.config import Browser, Site
from monitor.errors import PageError
from monitor.fetch.pacing import Pacer
from monitor.fetch.visit import Request, Session, Visit, require_web_address

if TYPE_CHECKING:
    from playwright.async_api import StorageState

    from monitor.fetch.chromium import Chromium

Fetch = Callable[[Request], Awaitable[Visit]]
_CONNECTIONS = 16


class Fetcher:
    """Holds the browser, each site's cookies and each host's pace, for as long as the process runs."""

    def __init__(self, settings: Browser) -> None:
        self._settings = settings
        self._pacer = Pacer()
        self._chromium: Chromium | None = None
        self._tabs, self._connections = asyncio.Semaphore(settings.tabs), asyncio.Semaphore(_CONNECTIONS)
        # Each open session holds a browser context or a connection, and its site's lock file.
        self._browser_sites, self._http_sites = (
            asyncio.Semaphore(4 * settings.tabs),
            asyncio.Semaphore(4 * _CONNECTIONS),
        )
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)
        self._states: defaultdict[str, StorageState] = defaultdict(lambda: {})

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._chromium:
            await self._chromium.stop()

    @asynccontextmanager
    async def session(self, name: str, site: Site) -> AsyncIterator[Fetch]:
        session, capacity = self._open(name, site)

        async def fetch(request: Request) -> Visit:
            require_web_address(request.url)
            async with self._pacer.turn(request.url, site.delay, capacity):
                try:
                    if self._chromium and capacity is self._tabs:
                        await self._chromium.browser()  # its start does not count against the page's deadline
                    async with asyncio.timeout(request.timeout):
                        return await session.visit(request)
                except TimeoutError:
                    raise PageError(f"the page took longer than {request.timeout:g} s") from None

        async with self._browser_sites if capacity is self._tabs else self._http_sites:
            try:
                yield fetch
            finally:
                await session.close()

    def _open(self, name: str, site: Site) -> tuple[Session, asyncio.Semaphore]:
        # Each fetcher's library takes a tenth of a second to import, and most workspaces use only one.
        if site.fetcher == "http":
            from monitor.fetch.http import HttpSession

            return HttpSession(self._jars[name]), self._connections
        from monitor.fetch.browser import BrowserSession
        from monitor.fetch.chromium import Chromium

        self._chromium = self._chromium or Chromium(self._settings.path)
        return BrowserSession(self._chromium, self._states[name], site.locale), self._tabs
