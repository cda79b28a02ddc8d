"""Noting the requests that a page's records may depend on, so that a later check can repeat just those."""

import asyncio
import re

from playwright.async_api import Error, Request

from monitor.fetch.http import validators_of
from monitor.fetch.job import json_in, resource_digest
from monitor.verify.inputs import Resource

_KINDS = {"document": "page", "xhr": "data", "fetch": "data", "script": "script"}
_REPEATED_HEADERS = ("accept", "x-requested-with")
MOST_REQUESTS = 30
_DAY = 86400


class Trace:
    def __init__(self) -> None:
        self._requests: list[Request] = []
        self._resources: dict[str, Resource] = {}
        self._repeatable = True

    def add(self, request: Request) -> None:
        if request.resource_type in _KINDS and request.url.startswith("http") and not request.redirected_from:
            self._requests.append(request)

    async def collect(self, live: bool) -> None:
        """Call it for each page before it is left, while the browser still has the bodies."""
        requests, self._requests = self._requests, []
        self._repeatable = self._repeatable and not live and all(request.method == "GET" for request in requests)
        try:
            async with asyncio.timeout(2):  # longer than that, a request is being held open
                for request in requests if self._repeatable else ():
                    await self._note(request)
        except (Error, TimeoutError):
            self._repeatable = False

    @property
    def resources(self) -> tuple[Resource, ...] | None:
        return tuple(self._resources.values()) if self._repeatable else None

    async def _note(self, first: Request) -> None:
        last = first
        while (response := await last.response()) and last.redirected_to:
            last = last.redirected_to
        kind = _KINDS[first.resource_type]
        if response is None:
            self._repeatable = self._repeatable and kind == "script"  # one that did not load brought no records
        elif not (kind == "script" and _stays_fresh(response.headers.get("cache-control", ""))):
            body = await response.body()
            digest, json = resource_digest(response.status, body), json_in(kind, response.status, body)
            asked_with = {name: first.headers[name] for name in _REPEATED_HEADERS if name in first.headers}
            resource = Resource(first.url, kind, digest, asked_with, validators_of(response.headers), json)
            agrees = self._resources.setdefault(first.url, resource).digest == digest
            self._repeatable = self._repeatable and agrees and len(self._resources) <= MOST_REQUESTS


def _stays_fresh(cache_control: str) -> bool:
    """No browser would ask for it again before the daily audit."""
    age = re.search(r"(?<![-\w])max-age=(\d{1,12})", cache_control)
    return bool(age and int(age[1]) >= _DAY and "no-" not in cache_control)
