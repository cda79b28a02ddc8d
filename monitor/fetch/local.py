"""Doing jobs on this machine."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.config import Config
from monitor.config.secrets import Secrets
from monitor.config.settings import Browser
from monitor.config.site import Site
from monitor.digests import digest
from monitor.fetch.cookies import Cookies
from monitor.fetch.login import Account
from monitor.fetch.policy.robots import Robots
from monitor.fetch.session import Memory, Run, Session
from monitor.signature.controls import origin_of

if TYPE_CHECKING:
    from monitor.fetch.browser.chromium import Chromium

SESSIONS_A_BROWSER = 500  # then another takes over, so that no slow leak in it can add up over months
_CONNECTIONS = 16


class LocalBackend:
    """It holds the browser, each site's cookies and each host's rules for as long as the process runs."""

    def __init__(self, settings: Browser, keeps_sessions: bool = True) -> None:
        self._keeps_sessions = keeps_sessions  # in the workspace's folder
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
        is_kept = self._keeps_sessions and (site.login or site.fetcher == "auto")
        async with self.session(name, site, config.secrets, kept if is_kept else None) as run:
            yield run

    @asynccontextmanager
    async def session(self, name: str, site: Site, secrets: Secrets, kept: Path | None = None) -> AsyncIterator[Run]:
        owner = digest(f"{origin_of(site.url)} {site.login and site.login.model_dump_json()}")
        if name not in self._memories or self._memories[name].cookies.owner != owner:
            account = Account(site.login, owner, kept and kept.with_suffix(".refused")) if site.login else None
            self._memories[name] = Memory(Cookies(owner), account)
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
        from monitor.fetch.browser.chromium import Chromium  # Playwright takes a tenth of a second to import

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
