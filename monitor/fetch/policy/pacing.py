"""Keeping requests to one host apart, across all the sites that share it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Protocol
from urllib.parse import urlsplit

from monitor.errors import PageError

WORTH_WAITING = 60  # seconds; for a longer hold the check fails without a request
LONGEST_HOLD = 86400
LONGEST_BACKOFF = 900
AT_ONCE = 2  # searches in flight to one host


class Pace(Protocol):
    """A search's way to its host."""

    def turn(self, crawl_delay: float = 0) -> AbstractAsyncContextManager[None]:
        """Entered once the next request may be made."""

    def note(self, strained: bool, retry_after: str | None = None) -> None:
        """How a request went."""


@dataclass
class _Host:
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = float("-inf")
    closed_until: float = float("-inf")
    strains: int = 0  # requests in a row that it was too busy for


class Unpaced:
    def turn(self, crawl_delay: float = 0) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def note(self, strained: bool, retry_after: str | None = None) -> None:
        pass


class _Paced:
    """It holds a tab or connection only once the host is ready, so that a slow host holds up no other."""

    def __init__(self, host: _Host, delay: float, capacity: asyncio.Semaphore) -> None:
        self._host, self._delay, self._capacity = host, delay, capacity

    @asynccontextmanager
    async def turn(self, crawl_delay: float = 0) -> AsyncIterator[None]:
        host = self._host
        delay = max(self._delay, crawl_delay)
        async with host.queue:
            while (wait := self._time_to_wait(delay)) > 0:  # an answer that comes meanwhile may make it longer
                await asyncio.sleep(wait)
            await self._capacity.acquire()
            host.last_start = time.monotonic()
        try:
            yield
        finally:
            self._capacity.release()

    def _time_to_wait(self, delay: float) -> float:
        host = self._host
        pause = min(delay * 2 ** min(host.strains, 20), max(LONGEST_BACKOFF, delay))
        if (held := host.closed_until - time.monotonic()) > WORTH_WAITING:
            raise PageError(f"the host has asked for no requests in the next {held / 60:.0f} min")
        if (left := host.last_start + pause - time.monotonic()) > max(WORTH_WAITING, delay):
            raise PageError(f"the host has failed {host.strains} times in a row, and rests for {left / 60:.0f} min")
        return max(held, left)

    def note(self, strained: bool, retry_after: str | None = None) -> None:
        self._host.strains = self._host.strains + 1 if strained else 0
        if strained and retry_after:
            self._host.closed_until = time.monotonic() + seconds_to_hold(retry_after)


def seconds_to_hold(retry_after: str | None) -> float:
    """The header has seconds or a date, which is in UTC even where it does not say so."""
    if retry_after and retry_after.isdecimal():
        return min(float(retry_after), LONGEST_HOLD)
    try:
        date = parsedate_to_datetime(retry_after or "")
    except ValueError:
        return 0
    return min(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), LONGEST_HOLD)


class Pacer:
    def __init__(self) -> None:
        self._hosts: defaultdict[str | None, _Host] = defaultdict(_Host)

    @asynccontextmanager
    async def search(self, url: str, delay: float, capacity: asyncio.Semaphore) -> AsyncIterator[Pace]:
        if not delay:
            async with capacity:
                yield Unpaced()
            return
        host = self._hosts[urlsplit(url).hostname]
        async with host.slots:
            yield _Paced(host, delay, capacity)
