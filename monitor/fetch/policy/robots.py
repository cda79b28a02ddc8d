"""robots.txt, by RFC 9309."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin, urlsplit

from protego import Protego

from monitor.errors import Blocked, PageError

PRODUCT = "recordmon"
_KEPT_SECONDS = 24 * 3600
_LARGEST = 500 * 1024  # the least that the RFC has a crawler read
_OPT_OUT = "if you have the site's permission, set robots = false in its entry"


class Robots:
    def __init__(self) -> None:
        self._rules: dict[str, tuple[float, Protego]] = {}
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def require_allowed(self, url: str, get: Callable[[str], Awaitable[tuple[int, bytes]]]) -> None:
        address = urljoin(url, "/robots.txt")
        async with self._fetching[address]:
            if address not in self._rules or time.monotonic() - self._rules[address][0] > _KEPT_SECONDS:
                status, body = await get(address)
                if status >= 500 or status == 429:
                    raise PageError(f"robots.txt answered HTTP {status}, which forbids everything for now")
                text = body[:_LARGEST].decode("utf-8-sig", "replace") if status < 300 else ""
                self._rules[address] = time.monotonic(), Protego.parse(text)
        if not self._rules[address][1].can_fetch(url, PRODUCT):
            raise Blocked(f"robots.txt forbids {urlsplit(url).path[:100] or '/'}; {_OPT_OUT}")
