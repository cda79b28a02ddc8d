"""Fetching the pages of one search."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urldefrag, urlsplit

from monitor.config import Config, Site
from monitor.errors import PageError
from monitor.extract.notices import wall
from monitor.extract.page import Page
from monitor.extract.records import find, select
from monitor.extract.values import Unreadable, read_url
from monitor.extract.wrapper import Field, Layout
from monitor.fetch.fetcher import Fetch
from monitor.fetch.visit import Request

_DECLARED_NEXT = Field(xpath="//*[self::a or self::link][@rel='next']/@href")


@dataclass(frozen=True)
class Pages:
    pages: list[Page]
    gap: str = ""  # why some of the results are missing
    cut_off: bool = False  # there are more pages than are read
    screenshot: bytes | None = None

    def scrubbed(self, config: Config) -> "Pages":
        """Sites repeat a key from the address in their links. Taken out here, it reaches nothing that is stored."""
        if not config.secrets:
            return self
        return replace(self, pages=[page.edited(config.without_secrets) for page in self.pages])


async def fetch_pages(
    fetch: Fetch, site: Site, keyword: str, layouts: Sequence[Layout], outline: str | None = None
) -> Pages:
    """Raises PageError for the first page only: the others' absence is a gap."""
    request = Request(site.url_for(keyword), keyword, site.timeout, tuple(each.record.expression for each in layouts))
    visit = await fetch(replace(request, outline=outline))
    result = Pages([], screenshot=visit.screenshot)
    seen = {request.url}
    while True:
        page = visit.page
        try:
            await asyncio.to_thread(_require_success, page, first=not result.pages)
            result.pages.append(page)
            seen.add(page.url)
            if not visit.settled:
                return replace(result, gap="the results were still changing when time ran out")
            url = _next_url(page, site)
            if url is None or url in seen or not any(select(each.record, page.root) for each in layouts):
                return result
            if site.next_page is None or len(result.pages) == site.max_pages:
                return replace(result, cut_off=True)
            if urlsplit(url).hostname != urlsplit(page.url).hostname:
                raise PageError("its link leads to another host")
            seen.add(url)
            visit = await fetch(replace(request, url=url))
        except PageError as error:
            if not result.pages:
                raise
            return replace(result, gap=f"page {len(result.pages) + 1} was not read: {error}")


def _require_success(page: Page, first: bool) -> None:
    root = page.root  # built here, off the event loop
    if page.status >= 400 and not (first and page.status in (401, 403, 429, 503) and wall(root)):
        raise PageError(f"the server answered HTTP {page.status}")


def _next_url(page: Page, site: Site) -> str | None:
    selector = Field(xpath=site.next_page.expression, type="url") if site.next_page else _DECLARED_NEXT
    link = find(selector, page.root)
    try:
        url = read_url(link.text, page.base) if link else None
    except Unreadable:
        return None
    return None if url and not urlsplit(url).fragment.strip("#") and urldefrag(url).url == page.url else url
