"""A browser tab, and the guard on where it may go."""

import asyncio
from base64 import b64encode
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error, Page, Request, Response

from monitor.config.site import Site
from monitor.errors import PageError
from monitor.fetch.browser.frames import script
from monitor.fetch.browser.trace import Trace
from monitor.fetch.http import FORM_TYPE, has_its_end
from monitor.fetch.policy.gate import Permit
from monitor.signature.controls import origin_of

CLOSE_SECONDS = 5


class Tab:
    def __init__(self, page: Page, site: Site, permit: Permit, permit_frame: Permit) -> None:
        self.page, self._site, self._permit, self._permit_frame = page, site, permit, permit_frame
        self.searches = 0
        self.document: Response | None = None  # the answer that the page came from
        self.refusal: PageError | None = None  # why the guard stopped the page
        self.form: str | None = None  # to be posted by the request for the next page
        self.only_host: str | None = None
        self.trace: Trace | None = None
        page.on("response", self._note_response)

    async def guard(self) -> None:
        """Pause each document request, which is the one way to see a redirect's target before it is asked for."""
        self._protocol: CDPSession = await self.page.context.new_cdp_session(self.page)
        self._protocol.on("Fetch.requestPaused", self._decide)
        self._top = (await self._protocol.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        own = [{"urlPattern": f"{origin_of(self._site.url)}/*"}] if self._site.sent_headers else []
        await self._protocol.send(
            "Fetch.enable", {"patterns": [{"urlPattern": "http*", "resourceType": "Document"}, *own]}
        )

    def start_trace(self) -> None:
        self.trace = Trace()
        self.page.on("request", self._note_request)

    async def park(self) -> bool:
        """Ready it for another search. False if it does not answer."""
        if self.trace:
            self.page.remove_listener("request", self._note_request)
        self.document = self.refusal = self.only_host = self.trace = None
        try:
            await asyncio.wait_for(self.page.evaluate(script("park"), bool(self._site.login)), 1)
        except Exception:
            return False
        return True

    async def close(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self.page.close(), CLOSE_SECONDS)

    def _note_request(self, request: Request) -> None:
        if self.trace:
            self.trace.add(request)

    def _note_response(self, response: Response) -> None:
        with suppress(Error):  # a service worker's response has no frame
            if response.request.is_navigation_request() and response.frame is self.page.main_frame:
                self.document = response

    async def _decide(self, paused: dict[str, Any]) -> None:
        answer, url = {"requestId": paused["requestId"]}, paused["request"]["url"]
        is_page = paused["resourceType"] == "Document" and paused["frameId"] == self._top
        with suppress(Exception):  # the tab, or the whole browser, may have gone meanwhile
            try:
                if is_page and self.only_host not in (None, urlsplit(url).hostname):
                    raise PageError("its link leads to another host")
                await (self._permit if is_page else self._permit_frame)(url)
                await self._go_on(answer | self._additions(paused["request"], is_page))
            except PageError as refusal:
                self.refusal = refusal if is_page else self.refusal
                await self._protocol.send("Fetch.failRequest", answer | {"errorReason": "BlockedByClient"})

    async def _go_on(self, request: dict[str, Any]) -> None:
        try:
            await self._protocol.send("Fetch.continueRequest", request)
        except Error as error:
            if "header" not in error.message.lower():
                raise
            why = error.message.rpartition("): ")[2]
            raise PageError(f"the browser refuses one of the site's headers ({why})") from None

    async def is_broken_off(self) -> bool:
        """Chromium shows what it has got of a page, and says nothing of a compressed one that has no length."""
        document = self.document
        if document is None:
            return False
        headers = document.headers
        if "content-encoding" not in headers or "content-length" in headers or "transfer-encoding" in headers:
            return False
        protocol = await self.page.evaluate("performance.getEntriesByType('navigation')[0].nextHopProtocol")
        return protocol.startswith("http/1") and b"<body" in (body := await document.body()) and not has_its_end(body)

    def _additions(self, request: dict[str, Any], is_page: bool) -> dict[str, Any]:
        """The site's headers and form may hold a key, so no other origin gets them."""
        if origin_of(request["url"]) != origin_of(self._site.url):
            return {}
        headers, posted = self._site.sent_headers, {}
        if is_page and self.form:
            posted = {"method": "POST", "postData": b64encode(self.form.encode()).decode()}
            headers, self.form = headers | FORM_TYPE | {"origin": origin_of(self._site.url)}, None
        merged = {name.lower(): value for name, value in (*request["headers"].items(), *headers.items())}
        return posted | {"headers": [{"name": n, "value": v} for n, v in merged.items()]} if headers else {}
