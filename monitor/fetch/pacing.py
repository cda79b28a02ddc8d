"""Keeping requests to one host apart, across all the sites that share it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

AT_ONCE = 2  # pages in flight to one host


@dataclass
class _Host:
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = float("-inf")


class Pacer:
    def __init__(self) -> None:
        self._hosts: defaultdict[str | None, _Host] = defaultdict(_Host)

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
                await asyncio.sleep(max(0.0, host.last_start + delay - time.monotonic()))
                await capacity.acquire()
                host.last_start = time.monotonic()
            try:
                yield
            finally:
                capacity.release()
