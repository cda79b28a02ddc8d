"""robots.txt, by RFC 9309."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from protego import Protego

from monitor.errors import Blocked, PageError
from monitor.fetch.policy.pacing import WORTH_WAITING, seconds_to_hold

PRODUCT = "recordmon"
_KEPT_SECONDS = 24 * 3600
_ERROR_KEPT_SECONDS = 20  # so that a run asks once, and not for each keyword
_LARGEST = 500 * 1024  # the least that the RFC has a crawler read
_OPT_OUT = "if you have the site's permission, set robots = false in its entry"


class RulesAnswer(NamedTuple):
    status: int
    body: bytes = b""
    retry_after: str | None = None


class Robots:
    def __init__(self) -> None:
        self._known: dict[str, tuple[float, Protego | int]] = {}  # until when, and the rules or the error's status
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def require_allowed(self, url: str, get: Callable[[str], Awaitable[RulesAnswer]], is_paced: bool) -> float:
        """Returns the seconds that the host wants between requests."""
        address = urljoin(url, "/robots.txt")
        async with self._fetching[address]:
            if address not in self._known or time.monotonic() >= self._known[address][0]:
                seconds, rules = _understood(await get(address))
                is_kept = is_paced or isinstance(rules, Protego)
                self._known[address] = time.monotonic() + (seconds if is_kept else 0), rules
            _, rules = self._known[address]
        if isinstance(rules, int):
            raise PageError(f"the site is down or busy: its robots.txt answered HTTP {rules}, so no page was asked for")
        if not rules.can_fetch(url, PRODUCT):
            raise Blocked(f"robots.txt forbids {urlsplit(url).path[:100] or '/'}; {_OPT_OUT}")
        return min(rules.crawl_delay(PRODUCT) or 0, WORTH_WAITING)


def _understood(answer: RulesAnswer) -> tuple[float, Protego | int]:
    """For how many seconds it holds, and what."""
    if answer.status >= 500 or answer.status == 429:
        return max(seconds_to_hold(answer.retry_after), _ERROR_KEPT_SECONDS), answer.status
    text = answer.body[:_LARGEST].decode("utf-8-sig", "replace") if answer.status < 300 else ""
    return _KEPT_SECONDS, Protego.parse(text)
