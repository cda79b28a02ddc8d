"""One search's use of a tab: opening pages, acting on them and reading them."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from playwright.async_api import ElementHandle, Error, Response

from monitor.config.values import without_login
from monitor.errors import NotForTheBrowser, PageError
from monitor.fetch.browser.context import SiteBrowser
from monitor.fetch.browser.frames import Dom, Looking, read_frame, script
from monitor.fetch.browser.tab import Tab
from monitor.fetch.http import BROKEN_OFF
from monitor.fetch.job import Job, Visit
from monitor.fetch.network_errors import in_plain_words
from monitor.fetch.policy.addresses import require_web_address
from monitor.fetch.policy.gate import Gate
from monitor.pages.data.feeds import is_feed
from monitor.pages.data.markup import is_json
from monitor.pages.page import Page, decode
from monitor.verify.inputs import Resource

_NO_CONNECTION = re.compile("ERR_(?:CONNECTION|TIMED_OUT|EMPTY_RESPONSE|ADDRESS)")
_BARE_TEXT = re.compile(r"<html><head ?(?:/|></head)><body>([^<]{2,40})")
_SCREENSHOT_SECONDS = 5
_HOW_TO_TRUST = (
    "; the browser does not read SSL_CERT_FILE. To trust a certificate of your own on Linux, run "
    "`mkdir -p ~/.pki/nssdb && certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n NAME -i FILE`"
)


class BrowserReader:
    def __init__(self, browser: SiteBrowser, gate: Gate, job: Job, visibility: bool) -> None:
        self._browser, self.gate, self._job = browser, gate, job
        self._for_records = Looking(job.records, visibility=visibility, all_frames=job.names_frames)
        self._tab: Tab | None = None
        self._dom: Dom | None = None
        self._noted: Response | None = None
        self._sound = True

    @property
    def tab(self) -> Tab:
        assert self._tab
        return self._tab

    @property
    def resources(self) -> tuple[Resource, ...] | None:
        return self._tab.trace.resources if self._tab and self._tab.trace else None

    async def open(self, url: str, form: str | None = None, looking: Looking | None = None) -> Visit:
        async with self._guarded(), self.gate.request(url, prepare=self._browser.chromium.browser):
            if self._tab is None:
                self._tab = await self._browser.take_tab()
                if self._job.trace and not form:
                    self._tab.start_trace()
            tab = self._tab
            tab.document = None
            if "#" in url:  # or else the browser may only scroll the page that it has
                await tab.page.goto("about:blank")
            tab.form = form
            try:
                await tab.page.goto(url, wait_until="commit")
            except Error as error:
                if "Download is starting" in error.message:
                    raise NotForTheBrowser("the address gives a file") from None
                if self._status() < 400:  # an error status with no body counts as a network error
                    raise
                return self._answered(Visit(Page(without_login(url), "", self._job.keyword, self._status())))
            if not looking and await self._is_no_web_page():
                raise NotForTheBrowser("the address gives no web page")
            visit = await self._read(looking or self._for_records)
            if not looking and (bare := _BARE_TEXT.match(str(visit.page.source))) and is_json(bare[1]):
                raise NotForTheBrowser("the address gives JSON, though it calls that HTML")
            return visit

    async def _is_no_web_page(self) -> bool:
        """XML that is no feed may have a style sheet that makes a page of it."""
        document = self.tab.document
        kind = document.headers.get("content-type", "html").lower() if document else "html"
        if document is None or "html" in kind or document.status >= 400:
            return False
        return "xml" not in kind or is_feed(decode((await document.body())[:20_000], kind)[1])

    async def read(self, looking: Looking | None = None) -> Visit:
        """The page that the tab is on. Without a `looking`, once the last action has brought its records."""
        async with self._guarded(), self.gate.deadline():
            return await self._read(looking or replace(self._for_records, news=True))

    @asynccontextmanager
    async def acting(self, asks_the_site: bool = True, starts_search: bool = False) -> AsyncIterator[None]:
        async with self._guarded(), self.gate.request() if asks_the_site else self.gate.deadline():
            for frame in {place[0] for place in self._dom.places} if self._dom else ():
                with suppress(Error):  # it may have gone
                    await frame.evaluate(script("ready"), [list(self._job.records), starts_search])
            yield

    async def element(self, place: int) -> ElementHandle:
        """The one that stood at this place in the page that was last read."""
        assert self._dom
        return await self._dom.element(place)

    async def click(self, place: int) -> Visit:
        async with self.acting():
            await (await self.element(place)).click(timeout=1000 * self.gate.patience, no_wait_after=True)
        return await self.read()

    async def scroll(self, place: int | None) -> None:
        """Until the element is at the top, or else to the page's end."""
        async with self.acting():
            if place is None:
                await self.tab.page.evaluate("scrollTo({ top: 1e9, behavior: 'instant' })")
            else:
                await (await self.element(place)).evaluate("it => it.scrollIntoView({ behavior: 'instant' })")

    async def hold_still(self) -> None:
        """Call off a refresh that the page has asked for."""
        with suppress(Error):  # it has just gone on
            await self.tab.page.evaluate("stop()")

    async def screenshot(self, outline: str = "") -> bytes | None:
        with suppress(Error, TimeoutError):  # a report without its picture is better than a failed check
            async with asyncio.timeout(_SCREENSHOT_SECONDS):
                if self._tab:
                    await self._tab.page.evaluate(script("outline"), outline or "/..")
                    return await self._tab.page.screenshot(type="jpeg", quality=70)
        return None

    async def aclose(self) -> None:
        if self._tab:
            await self._browser.give_back(self._tab, self._sound)

    async def _read(self, looking: Looking) -> Visit:
        tab = self.tab
        self._dom = dom = await read_frame(tab.page.main_frame, looking, self.gate, self._browser.permit_frame)
        if tab.refusal:
            raise tab.refusal
        if tab.page.url.startswith("chrome-error:"):
            status = self._status()
            raise PageError(f"the server answered HTTP {status}" if status >= 400 else "the page could not be loaded")
        require_web_address(tab.page.url)
        if await tab.is_broken_off():
            raise PageError(BROKEN_OFF)
        if tab.trace:
            await tab.trace.collect(dom.live)
        page = Page(without_login(tab.page.url), dom.xml, self._job.keyword, self._status(), live=True)
        unseen = dom.unseen if looking.visibility else frozenset()
        refresh = tab.document.headers.get("refresh", "") if tab.document else ""
        return self._answered(Visit(page, dom.settled, unseen, dom.traffic, dom.encoding, refresh))

    def _status(self) -> int:
        return self.tab.document.status if self.tab.document else 200

    def _answered(self, visit: Visit) -> Visit:
        if (document := self.tab.document) and document is not self._noted:
            self._noted = document
            self.gate.answered(document.status, document.headers.get("retry-after"))
        return visit

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        try:
            yield
        except BaseException as error:
            self._sound, self._browser.chromium.in_doubt = False, True
            if isinstance(error, PageError) or not isinstance(error, Exception):
                raise
            if self._tab and self._tab.refusal:
                raise self._tab.refusal from None
            # Playwright raises a bare Exception when its driver dies. Its further lines may quote what was typed.
            message = re.sub(r"^\w+\.\w+: ", "", str(error).partition("\n")[0])
            if _NO_CONNECTION.search(message):
                self.gate.answered(503, None)
            if code := re.search(r"net::(\w+)", message):
                message = in_plain_words(code[1]) + _HOW_TO_TRUST * (code[1] == "ERR_CERT_AUTHORITY_INVALID")
            raise PageError(message) from None
