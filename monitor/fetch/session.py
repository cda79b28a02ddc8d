"""Fetching for one site: its connections, its browser context and its login."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from monitor import sandbox
from monitor.config.secrets import Secrets
from monitor.config.site import Site
from monitor.errors import Blocked, EndlessRedirects, NotForTheBrowser, PageError
from monitor.fetch import page_queries
from monitor.fetch.cookies import Cookies
from monitor.fetch.http import HttpClient, HttpReader
from monitor.fetch.job import Job, Stuck, Visit, are_as_before, as_sent
from monitor.fetch.login import Account, LoggedOut
from monitor.fetch.page_files import fetch_files
from monitor.fetch.paging import UNSETTLED, Paging
from monitor.fetch.policy.addresses import Boundary
from monitor.fetch.policy.gate import Gate
from monitor.fetch.policy.pacing import Pace
from monitor.fetch.policy.robots import Robots, RulesAnswer
from monitor.verify.inputs import Fetched

if TYPE_CHECKING:
    from monitor.fetch.browser.chromium import Chromium
    from monitor.fetch.browser.context import SiteBrowser
    from monitor.fetch.browser.page_reader import BrowserReader

Run = Callable[[Job, Pace], Awaitable[Fetched]]
_MAY_FORWARD = re.compile(r"-(?i:equiv\W+refresh)")  # it is quick to look for a first character that has no case
_MOST_FORWARDS = 5
_LONGEST_FORWARD = 15  # seconds; a page that waits longer is meant to be read


@dataclass
class Memory:
    """What outlives a site's session."""

    cookies: Cookies
    account: Account | None
    encoding: str = "utf-8"  # of its last list, whose links lead to the items' pages


class Session:
    def __init__(
        self, site: Site, secrets: Secrets, memory: Memory, robots: Robots, chromium: Callable[[], "Chromium"]
    ) -> None:
        self._site, self._secrets, self._memory = site, secrets, memory
        self._robots, self._chromium = robots, chromium
        self._boundary = Boundary(site.url)
        self._browser: SiteBrowser | None = None
        self._crawl_delay = 0.0

    @cached_property
    def _http(self) -> HttpClient:
        return HttpClient(self._site, self._memory.cookies.jar)

    async def fetch(self, job: Job, pace: Pace) -> Fetched:
        """Sites repeat a key from the address in their links. Taken out here, it reaches nothing that is stored."""
        if job.files:
            urls = {url: self._secrets.reveal(url, self._site.url) for url in job.files}
            return Fetched(files=await fetch_files(self._http, self._permit, urls))
        gate = Gate(self._permit, pace, self._site.timeout, lambda: self._crawl_delay)
        fetched, hide = Fetched(), self._secrets.hide
        if job.item or not self._site.steps:
            fetched.url = hide(self._start(job)[0])
        try:
            await (self._by_http if is_plain(self._site, job) else self._in_browser)(job, gate, fetched)
        except PageError as error:
            raise type(error)(hide(str(error))) from None
        if self._secrets:
            fetched.pages = [page.edited(hide) for page in fetched.pages]
            fetched.gap, fetched.stuck = hide(fetched.gap), hide(fetched.stuck)
            fetched.resources = fetched.resources and tuple(
                replace(each, url=hide(each.url), json=hide(each.json)) for each in fetched.resources
            )
        return fetched

    async def aclose(self) -> None:
        if self._browser:
            if self._site.fetcher != "auto":  # there they are shared after each search, and plain requests add more
                await self._browser.share_cookies()
            await self._browser.aclose()
        if "_http" in vars(self):
            await self._http.aclose()

    async def _permit(self, url: str) -> None:
        await self._boundary.require_inside(url)
        if self._site.robots:
            self._crawl_delay = await self._robots.require_allowed(url, self._read_rules, bool(self._site.delay))

    async def _read_rules(self, url: str) -> RulesAnswer:
        try:
            answer = await self._http.get(url, self._boundary.require_inside)
        except EndlessRedirects:  # which by the RFC is as good as no file
            return RulesAnswer(404)
        return RulesAnswer(answer.status, answer.body, answer.headers.get("retry-after"))

    def _start(self, job: Job) -> tuple[str, str | None]:
        site = self._site
        if job.item:
            return as_sent(self._secrets.reveal(job.item, site.url), self._memory.encoding), None
        return site.url_for(job.keyword), site.form_for(job.keyword)

    async def _by_http(self, job: Job, gate: Gate, fetched: Fetched) -> None:
        reader = HttpReader(self._http, gate, self._permit, job.keyword)
        asked = [replace(each, url=self._secrets.reveal(each.url, self._site.url)) for each in job.repeat]
        fetched.resources = now = tuple([await reader.repeat(each) for each in asked])
        if any(each.kind == "page" for each in now) and (not job.plain or are_as_before(asked, now)):
            return
        try:
            first = await _forwarded(await reader.open(*self._start(job)), reader, job)
            await self._read_from(first, reader, job, fetched)
        except LoggedOut:
            raise Blocked("the session has expired") from None
        fetched.resources = (*reader.resources, *(each for each in now if each.kind != "page"))

    async def _in_browser(self, job: Job, gate: Gate, fetched: Fetched) -> None:
        from monitor.fetch.browser.context import SiteBrowser  # Playwright takes a tenth of a second to import

        self._browser = self._browser or SiteBrowser(
            self._chromium(), self._site, self._memory.cookies, self._permit, self._boundary.require_inside
        )
        logins = self._memory.account.logins if self._memory.account else 0
        try:
            with suppress(Stuck):
                try:
                    await self._search(job, gate, fetched)
                except LoggedOut:
                    await self._log_in(job, gate, fetched, logins)
                    await self._search(job, gate, fetched)
        except NotForTheBrowser:
            await self._browser.share_cookies()
            await self._by_http(job, gate, fetched)
            return
        except LoggedOut:
            raise Blocked("the login worked, but this page does not show that we are logged in") from None
        if self._site.fetcher == "auto":
            await self._browser.share_cookies()

    def _reader(self, job: Job, gate: Gate) -> "aclosing[BrowserReader]":
        from monitor.fetch.browser.page_reader import BrowserReader

        assert self._browser
        return aclosing(BrowserReader(self._browser, gate, job, visibility=bool(self._site.next_page)))

    async def _search(self, job: Job, gate: Gate, fetched: Fetched) -> None:
        from monitor.fetch.browser.steps import Steps

        url, form = self._start(job)
        async with self._reader(job, gate) as reader:
            if self._site.steps and not job.item:
                steps = Steps(reader, self._site, job, fetched)
                await steps.run(url, self._site.steps, "step", form, self._accept)
                first = await steps.arrive_at_results()
            else:
                first = await reader.open(url, form)
            first = await _forwarded(first, reader, job)
            if job.outline is not None:
                fetched.screenshot = await reader.screenshot(job.outline)
            await self._read_from(first, reader, job, fetched)
            fetched.resources = reader.resources

    async def _read_from(self, first: Visit, reader: "HttpReader | BrowserReader", job: Job, fetched: Fetched) -> None:
        await self._accept(first)
        if not job.item:
            self._memory.encoding = first.encoding
        fetched.pages, fetched.gap = [first.page], "" if first.settled else UNSETTLED
        fetched.failures = first.traffic.troubles(job.keyword)
        if self._site.has_pages and first.page.status < 400 and not (job.item or job.first_page_only):
            await Paging(reader, self._site, job, fetched, self._require_login).read_on(first)

    async def _accept(self, first: Visit) -> bool:
        """False for an error page, on which nothing more is done."""
        status = first.page.status
        if status < 400 or status in (401, 403):
            await self._require_login(first)
        return status < 400

    async def _require_login(self, visit: Visit) -> None:
        if self._memory.account:
            await self._memory.account.require(visit)

    async def _log_in(self, job: Job, gate: Gate, fetched: Fetched, logins_before: int) -> None:
        from monitor.fetch.browser.steps import Steps

        account = self._memory.account
        assert account and self._browser
        async with account.turn, self._reader(replace(job, trace=False), gate) as reader:
            if account.logins == logins_before:  # or else another search has logged in meanwhile
                await account.log_in(Steps(reader, self._site, job, fetched), job, fetched)
                await self._browser.share_cookies()


async def _forwarded(visit: Visit, reader: "HttpReader | BrowserReader", job: Job) -> Visit:
    """Past pages such as "Your search is running", which lead on by a refresh."""
    for _ in range(_MOST_FORWARDS):
        may_forward = visit.refresh or _MAY_FORWARD.search(str(visit.page.source))
        onward = await sandbox.run(page_queries.forwarding, visit, job.records) if may_forward else None
        if onward is None or onward[0] > _LONGEST_FORWARD:
            return visit
        if not isinstance(reader, HttpReader):
            await reader.hold_still()
        await asyncio.sleep(onward[0])
        visit = await reader.open(onward[1])
    raise PageError(f"the page forwards by refresh more than {_MOST_FORWARDS} times")


def is_plain(site: Site, job: Job) -> bool:
    return site.fetcher == "http" or job.plain or bool(job.repeat or job.files)
