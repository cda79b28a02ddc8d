"""Visiting pages in Chromium."""

import asyncio
import json
import re
import time
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Error, Response, StorageState
from playwright.async_api import Page as Tab

from monitor.errors import PageError
from monitor.extract.page import MAX_BYTES, MAX_NODES, Page
from monitor.fetch.addresses import Boundary, require_web_address, without_login
from monitor.fetch.chromium import Chromium
from monitor.fetch.visit import Request, Visit

_CLOSE_SECONDS = 5
_SETTLE_SHARE = 0.7  # of the time that is left, after which a restless page is taken as it is


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text()


class BrowserSession:
    """A site's own browser context. Its cookies outlive it in `state`, and go into the next one."""

    def __init__(self, chromium: Chromium, state: StorageState, boundary: Boundary, locale: str | None) -> None:
        self._boundary = boundary
        self._chromium, self._state, self._locale = chromium, state, locale
        self._context: BrowserContext | None = None
        self._opening = asyncio.Lock()

    async def prepare(self) -> None:
        await self._chromium.browser()

    async def visit(self, request: Request) -> Visit:
        deadline = time.monotonic() + request.timeout
        refusals: list[PageError] = []
        try:
            tab = await (await self._open()).new_page()
            try:
                if await self._boundary.is_public():
                    await self._guard(tab, refusals)
                return await _read(tab, request, deadline)
            finally:
                with suppress(Exception):
                    await asyncio.wait_for(tab.close(), _CLOSE_SECONDS)
        except asyncio.CancelledError:  # by the deadline
            self._chromium.in_doubt = True
            raise
        except Exception as error:  # Playwright raises a bare one when its driver dies
            self._chromium.in_doubt = True
            raise next(iter(refusals), PageError(re.sub(r"^\w+\.\w+: ", "", str(error).partition("\n")[0]))) from None

    async def _guard(self, tab: Tab, refusals: list[PageError]) -> None:
        """Pause each document request, which is the one way to see a redirect's target before it is asked for."""
        protocol = await tab.context.new_cdp_session(tab)

        async def decide(paused: dict[str, Any]) -> None:
            answer = {"requestId": paused["requestId"]}
            with suppress(Error):  # the tab may have closed meanwhile
                try:
                    await self._boundary.require_inside(paused["request"]["url"])
                except PageError as refusal:
                    refusals.append(refusal)
                    await protocol.send("Fetch.failRequest", answer | {"errorReason": "BlockedByClient"})
                else:
                    await protocol.send("Fetch.continueRequest", answer)

        protocol.on("Fetch.requestPaused", decide)
        await protocol.send("Fetch.enable", {"patterns": [{"urlPattern": "http*", "resourceType": "Document"}]})

    async def _open(self) -> BrowserContext:
        async with self._opening:
            browser = await self._chromium.browser()
            if self._context is None or self._context.browser is not browser:
                self._context = await browser.new_context(
                    storage_state=self._state or None,
                    locale=self._locale and self._locale.replace("_", "-"),
                    viewport={"width": 1280, "height": 800},
                    accept_downloads=False,
                )
                await self._context.add_init_script(_script("watch"))
            return self._context

    async def aclose(self) -> None:
        if self._context:
            with suppress(Exception):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    self._state["cookies"] = await self._context.cookies()  # type: ignore[typeddict-item]
                    await self._context.close()


async def _read(tab: Tab, request: Request, deadline: float) -> Visit:
    documents: list[Response] = []

    def note(response: Response) -> None:
        if response.request.is_navigation_request() and response.frame is tab.main_frame:
            documents.append(response)

    tab.on("response", note)
    try:
        await tab.goto(request.url, wait_until="commit", timeout=0)
    except Error:
        if not documents or documents[-1].status < 400:  # an error status with no body counts as a network error
            raise
        page = Page(without_login(request.url), "", request.keyword, documents[-1].status)
        return Visit(page, retry_after=documents[-1].headers.get("retry-after"))
    while True:
        try:
            await tab.wait_for_load_state("domcontentloaded", timeout=0)
            limit = 1000 * _SETTLE_SHARE * (deadline - time.monotonic())
            result = await tab.evaluate(
                _script("settle"), {"records": request.records, "limit": limit, "maxNodes": MAX_NODES}
            )
            break
        except Error as error:
            if "context was destroyed" not in error.message:  # otherwise a script has gone on to another page
                raise
    require_web_address(tab.url)
    if len(result["nodes"]) > 2 * MAX_BYTES:
        raise PageError(f"the page is larger than {MAX_BYTES // 1_000_000} MB")
    page = Page(
        without_login(tab.url), json.loads(result["nodes"]), request.keyword, documents[-1].status if documents else 200
    )
    screenshot = None if request.outline is None else await _screenshot(tab, request.outline)
    return Visit(page, result["settled"], screenshot, documents[-1].headers.get("retry-after") if documents else None)


async def _screenshot(tab: Tab, outline: str) -> bytes | None:
    with suppress(Error):  # a report without its picture is better than a failed check
        if outline:
            await tab.evaluate(_script("outline"), outline)
        return await tab.screenshot(type="jpeg", quality=70, timeout=5000)
    return None
