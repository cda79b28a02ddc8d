"""What each request has to pass: the private-address boundary, robots.txt, its host's pace and the deadline."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from monitor.errors import Unreachable
from monitor.fetch.policy.pacing import Pace

Permit = Callable[[str], Awaitable[None]]  # raises for an address that is not to be asked for
_BUSY = (429, 502, 503, 504)
_WAITING_SHARE = 0.7  # of the time that is left, after which a restless page is taken as it is


class Gate:
    """For one search."""

    def __init__(self, permit: Permit, pace: Pace, timeout: float, crawl_delay: Callable[[], float]) -> None:
        self._permit, self._pace, self._timeout = permit, pace, timeout
        self._crawl_delay = crawl_delay  # known once a request has been permitted
        self._ends = 0.0

    @asynccontextmanager
    async def request(
        self, url: str | None = None, prepare: Callable[[], Awaitable[object]] | None = None
    ) -> AsyncIterator[None]:
        """Around whatever asks the site for a page. Preparing, as by starting a browser, is outside the deadline."""
        if url:
            async with self.deadline():
                await self._permit(url)
        async with self._pace.turn(self._crawl_delay()):
            if prepare:
                await prepare()
            try:
                async with self.deadline():
                    yield
            except Unreachable:
                self._pace.note(strained=True)
                raise

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        self._ends = time.monotonic() + self._timeout
        try:
            async with asyncio.timeout(self._timeout):
                yield
        except TimeoutError:
            raise Unreachable(f"the page took longer than {self._timeout:g} s") from None

    def answered(self, status: int, retry_after: str | None) -> None:
        self._pace.note(status in _BUSY, retry_after)

    @property
    def patience(self) -> float:
        """Seconds that may go into waiting, and still leave time to read the page."""
        return _WAITING_SHARE * (self._ends - time.monotonic())
