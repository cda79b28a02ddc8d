"""The pages of one search: by link, button, number or scrolling, until they end or repeat."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from monitor import sandbox
from monitor.config.site import Site
from monitor.errors import PageError
from monitor.fetch import page_queries
from monitor.fetch.http import HttpReader
from monitor.fetch.job import Job, Visit
from monitor.fetch.page_queries import Found, Listing
from monitor.verify.inputs import GONE, NEXT_PAGE, Fetched, MissingControl

if TYPE_CHECKING:
    from monitor.fetch.browser.page_reader import BrowserReader

UNSETTLED = "the results were still changing when time ran out"


class Paging:
    def __init__(
        self,
        reader: "HttpReader | BrowserReader",
        site: Site,
        job: Job,
        fetched: Fetched,
        require_login: Callable[[Visit], Awaitable[None]],
    ) -> None:
        self._reader, self._site, self._job, self._fetched = reader, site, job, fetched
        self._require_login = require_login
        self._browser = None if isinstance(reader, HttpReader) else reader
        self._seen: set[int] = set()
        self._opened: set[str] = set()
        self._count, self._is_said_to_end = 1, False
        self._control = job.control(site.next_page) if site.next_page else None

    async def read_on(self, first: Visit) -> None:
        """Only the first page must be there. Another's absence is a gap."""
        fetched, visit = self._fetched, first
        self._host = urlsplit(first.page.url).hostname
        if self._browser:
            self._browser.tab.only_host = self._host
        listing = await self._list(first)
        self._size = listing.count
        self._note_control(listing, first)
        try:
            while listing.records and visit.settled:
                is_full = len(listing.records - self._seen) >= self._size
                self._seen |= listing.records
                self._opened.add(visit.page.url)
                if self._count == self._site.max_pages:
                    fetched.cut_off = self._may_go_on(listing)
                    break
                if not (turned := await self._turn(listing)):
                    fetched.ends_abruptly = is_full and self._may_go_on(listing) and not self._is_said_to_end
                    break
                visit, later = turned
                if listing.records <= later.records:  # the list has grown in place
                    fetched.pages.pop()
                fetched.pages.append(visit.page)
                listing, self._count = later, self._count + 1
            fetched.gap = "" if visit.settled else UNSETTLED
        except PageError as error:
            fetched.gap = f"page {self._count + 1} was not read: {error}"
        fetched.page_size = self._size if self._count > 1 or fetched.cut_off else None

    def _may_go_on(self, listing: Listing) -> bool:
        if listing.next:
            return listing.next.place is not None or listing.next.url is not None
        return self._site.infinite_scroll or listing.count >= self._size

    async def _turn(self, listing: Listing) -> tuple[Visit, Listing] | None:
        """The next page, unless there is none or it brings nothing new."""
        site, keyword = self._site, self._job.keyword
        if site.numbers_pages:
            visit = await self._reader.open(site.url_for(keyword, self._count), site.form_for(keyword, self._count))
            news = None if visit.page.status in GONE else await self._news(visit)
            if news and news[1].records:
                return news
            self._is_said_to_end = bool(news and news[1].says_empty)
            return None
        if listing.next:
            followed = await self._follow(listing.next)
            return await self._news(followed) if followed else None
        assert self._browser
        # Lists that drop the rows out of view would lose some in a jump to the end, so that comes second.
        for place in (listing.last, None):
            await self._browser.scroll(place)
            if news := await self._news(await self._browser.read()):
                return news
        return None

    async def _follow(self, link: Found) -> Visit | None:
        if link.url and urlsplit(link.url).hostname != self._host:
            raise PageError("its link leads to another host")
        # After steps, the search may live in the page, and its links lead nowhere without it.
        if self._browser and link.place is not None and (self._site.steps or not link.url):
            return await self._browser.click(link.place)
        if link.url is None or link.url in self._opened:
            return None
        self._opened.add(link.url)
        return await self._reader.open(link.url)

    async def _news(self, visit: Visit) -> tuple[Visit, Listing] | None:
        if visit.page.status >= 400:
            raise PageError(f"the server answered HTTP {visit.page.status}")
        if urlsplit(visit.page.url).hostname != self._host:
            raise PageError("it is on another host")
        await self._require_login(visit)
        listing = await self._list(visit)
        if not listing.records <= self._seen:
            return visit, listing
        if listing.wall or visit.traffic.failures or not visit.settled:
            raise PageError(f"it is {listing.wall}" if listing.wall else "the request for it failed, or did not end")
        return None if listing.records else (visit, listing)  # a blank one has yet to verify as empty

    async def _list(self, visit: Visit) -> Listing:
        return await sandbox.run(page_queries.listing_of, visit, self._job.records, self._control)

    def _note_control(self, listing: Listing, first: Visit) -> None:
        """The last page lacks the control anyway, so only the first tells anything of it."""
        key = str(self._site.next_page)
        if listing.next and listing.next.signature:
            self._fetched.controls[key] = listing.next.signature
        if listing.next and not self._may_go_on(listing):
            self._fetched.missing = MissingControl(NEXT_PAGE, key, unseen=first.unseen)
