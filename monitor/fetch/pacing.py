"""Keeping requests to one host apart, across all the sites that share it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from monitor.errors import PageError

WORTH_WAITING = 60  # seconds; for a longer Retry-After the check fails without a request
LONGEST_HOLD = 86400
AT_ONCE = 2  # pages in flight to one host


@dataclass
class _Host:
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = float("-inf")
    closed_until: float = float("-inf")


class Pacer:
    def __init__(self) -> None:
        self._hosts: defaultdict[str | None, _Host] = defaultdict(_Host)

    def hold_off(self, url: str, retry_after: str) -> None:
        """Retry-After gives seconds or a date."""
        with suppress(ValueError, TypeError):
            wait = (
                int(retry_after)
                if retry_after.isdecimal()
                else parsedate_to_datetime(retry_after).timestamp() - time.time()
            )
            self._hosts[urlsplit(url).hostname].closed_until = time.monotonic() + min(wait, LONGEST_HOLD)

    @asynccontextmanager
    async def turn(self, url: str, delay: float, capacity: asyncio.Semaphore) -> AsyncIterator[None]:
        """Wait for the host, and only then for a tab or connection, so that a slow host holds up no other."""
        if not delay:
            async with capacity:
                yield
            return
        host = self._hosts[urlsplit(url).hostname]
        async with host.slots:
            async with host.queue:
                if (wait := host.closed_until - time.monotonic()) > WORTH_WAITING:
                    raise PageError(f"the host has asked for no requests in the next {wait / 60:.0f} min")
                await asyncio.sleep(max(0.0, wait, host.last_start + delay - time.monotonic()))
                await capacity.acquire()
                host.last_start = time.monotonic()
            try:
                yield
            finally:
                capacity.release()
