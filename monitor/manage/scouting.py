"""From any address to a site's settings and its first wrapper. Nothing is written here."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from monitor import sandbox
from monitor.check.waiting import circumstances
from monitor.config import Needs
from monitor.config.site import Site
from monitor.errors import PageError
from monitor.extract.notices import CONSENT_WALL, wall
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.fetch.policy.addresses import Boundary
from monitor.interpret import creation
from monitor.interpret.labels.annotators import Annotator
from monitor.interpret.search_settings import past_banner, search_settings
from monitor.manage.drafts import MOST_PAGES, first_pages
from monitor.manage.new_site import NewSite, Plan
from monitor.pages.page import Page
from monitor.verify.drafting import Circumstances, Draft, discovered, for_any_address, of_item, of_text, serves, try_out
from monitor.verify.first_results import NONSENSE, few_results, is_without_results, other_keywords
from monitor.verify.inputs import GONE, Fetched
from monitor.verify.page_kinds import is_redirected

_OTHER_SEARCHES = 3
_USUAL_NEXT_LINK = "//a[@rel='next']"  # until there are results to show the site's own


@dataclass
class Scout:
    fetcher: Fetcher
    new: NewSite
    needs: Needs = "all"
    seen: Sequence[str] = ()  # the titles that other sites give
    examples: Mapping[str, Annotator] = field(default_factory=dict)
    single: bool = False
    text: bool = False

    async def plan(self) -> Plan:
        home = await self._find_search() if self.new.lacks_keyword else None
        answers = await self._first_pages(self._site.searches[:MOST_PAGES])
        if self._site.fetcher != "http" and (steps := await sandbox.run(_past_wall, answers[0].pages[0])):
            self.new = self.new.with_settings(
                steps=[*steps, *(each.model_dump(exclude_defaults=True) for each in self._site.steps)]
            )
            answers = await self._first_pages(self._site.searches[:MOST_PAGES])
        pages = [each.pages[0] for each in answers]
        site = self._site
        is_document = await sandbox.run(_is_document, pages[0])
        if is_document and not (self.new.settings.get("fetcher") or site.login or site.steps or site.infinite_scroll):
            self.new = self.new.with_settings(fetcher="http")
        if self.text:
            return self._plan(await sandbox.run(of_text, self._circumstances, pages), pages[0])
        if self.examples or self.single:
            return self._plan(
                await sandbox.run(_taught, self._circumstances, pages, self.examples, self.single), pages[0]
            )
        draft = await sandbox.run(for_any_address, self._circumstances, pages)
        if is_document and draft.wrapper is None and await sandbox.run(is_without_results, pages[0], None):
            return Plan(self.new, Draft(self.new.name), pages[0])
        if is_document:
            return self._plan(draft, pages[0])
        is_one_hit = draft.kind == "item" and (draft.may_be_one_hit or any(map(is_redirected, answers)))
        has_results = draft.kind == "item" or (draft.kind == "list" and draft.has_keyword)
        if not self.new.keywords or (has_results and not draft.refusal and not is_one_hit):
            return self._plan(draft, pages[0])
        return await self._for_few_results(answers, home)

    async def _find_search(self) -> Page:
        home = await self._page_at(self.new.url)
        can_click = replace(self.new, keywords=[]).config(self.needs).settings.sites[self.new.name].fetcher != "http"
        settings = await sandbox.run(search_settings, home, can_click)
        await Boundary(self.new.url).require_inside(str(settings.get("url", self.new.url)))
        self.new = self.new.with_settings(**settings)
        return home

    async def _for_few_results(self, answers: Sequence[Fetched], home: Page | None) -> Plan:
        """Some or all of the searches may have found nothing, or one thing."""
        pages = [each.pages[0] for each in answers]
        blank = await self._answer_to(NONSENSE)
        full = [each.pages[0] for each in answers if not await sandbox.run(_has_few_results, each, blank)]
        if full:
            site = replace(self._circumstances, has_results=True)
            return self._plan(await sandbox.run(for_any_address, site, full), full[0])
        known = [*pages, *([home] if home else await self._home_page())]
        for keyword in await sandbox.run(other_keywords, known, _OTHER_SEARCHES):
            answer = await self._answer_to(keyword)
            if answer and not await sandbox.run(_has_few_results, answer, blank):
                other = await sandbox.run(discovered, self._circumstances, answer.pages[:1])
                if other.kind == "list" and not other.refusal and other.has_keyword:
                    if await sandbox.run(serves, other, answers):
                        return replace(self._plan(other, pages[0]), learned_from=keyword)
                    break
        new = self.new if self._site.has_pages else self.new.with_settings(next_page=_USUAL_NEXT_LINK)
        return Plan(new, Draft(new.name), pages[0])

    def _plan(self, draft: Draft, page: Page) -> Plan:
        return Plan(self.new.with_settings(next_page=draft.next_page and draft.next_page.xpath), draft, page)

    async def _first_pages(self, keywords: Sequence[str], new: NewSite | None = None) -> list[Fetched]:
        """Some sites answer a search that finds nothing with HTTP 404."""
        new = new or self.new
        async with self.fetcher.session(new.name, new.config(self.needs)) as fetch:
            jobs = (fetch(Job(keyword, first_page_only=True)) for keyword in keywords)
            results = await asyncio.gather(*jobs, return_exceptions=True)
        answers = [each for each in results if isinstance(each, Fetched) and not each.stuck]
        gone = [each for each in answers if each.pages[0].status in GONE and each.pages[0].keyword]
        says_none = await sandbox.run(is_without_results, gone[0].pages[0], None) if gone else False
        if says_none:
            return [each for each in answers if each.pages[0].status < 400 or each in gone]
        pages = first_pages(results)
        return [each for each in answers if each.pages[0] in pages]

    async def _answer_to(self, keyword: str) -> Fetched | None:
        try:
            return (await self._first_pages([keyword]))[0]
        except PageError:
            return None

    async def _page_at(self, url: str) -> Page:
        settings = {name: each for name, each in self.new.settings.items() if name in ("fetcher", "locale")}
        return (await self._first_pages([""], replace(self.new, url=url, keywords=[], settings=settings)))[0].pages[0]

    async def _home_page(self) -> list[Page]:
        try:
            return [await self._page_at(urljoin(self.new.url, "/"))]
        except PageError:
            return []

    @property
    def _site(self) -> Site:
        return self.new.config(self.needs).settings.sites[self.new.name]

    @property
    def _circumstances(self) -> Circumstances:
        return circumstances(self.new.name, self._site, self.seen)


def _is_document(page: Page) -> bool:
    return page.format != "html"


def _past_wall(page: Page) -> list[dict[str, object]]:
    return past_banner(page) if wall(page) == CONSENT_WALL else []


def _has_few_results(answer: Fetched, blank: Fetched | None) -> bool:
    page = answer.pages[0]
    if blank is None:
        return is_without_results(page, None)
    has_led_on = is_redirected(answer) and not is_redirected(blank)
    return is_without_results(page, blank.pages[0]) or len(few_results(page, blank.pages[0], has_led_on)) == 1


def _taught(site: Circumstances, pages: Sequence[Page], examples: Mapping[str, Annotator], single: bool) -> Draft:
    if not examples:
        return of_item(site, pages)
    try:
        learned = creation.learn(pages, examples, single, site.locale)
    except creation.Unlabelled as error:
        return Draft(site.name, str(error))
    if learned and list(examples) == ["title"] and not learned.layout.is_of_page:  # they only chose the list
        learned = creation.completed(pages, learned, site.locale)
    return try_out(site, pages, learned)
