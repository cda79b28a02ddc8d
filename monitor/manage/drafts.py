"""Giving a site its wrapper: fetch, induce, verify, store and report."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from monitor import sandbox
from monitor.check.memory import known_controls
from monitor.check.reader import job_for
from monitor.check.versioning import announce
from monitor.config import Config
from monitor.config.site import Site
from monitor.errors import PageError, RecordmonError, UsageError
from monitor.extract.cells import select
from monitor.extract.notices import wall
from monitor.extract.page import Page
from monitor.extract.records import Record, extract
from monitor.extract.wrapper import Layout, Selector, Wrapper
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.induce.creation import CONFIDENT, Creation, discover
from monitor.induce.selectors.next_page_selector import next_page_selector
from monitor.report.wrapper_report import version_report
from monitor.signature.layout import Signature
from monitor.store.versions import Cause, Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import rewritten
from monitor.verify.decision import decide
from monitor.verify.inputs import GONE, Fetched, Memory
from monitor.verify.search import Search

T = TypeVar("T")
MOST_PAGES = 8  # of one site that a wrapper is made from
_MOST_SEEN = 20_000


@dataclass
class Draft:
    """A wrapper that has been tried on its pages, and not yet written."""

    site: str
    refusal: str = ""  # why it is not to be written
    wrapper: Wrapper | None = None
    confidence: float = 0.0
    signature: Signature | None = None
    records: list[Record] = field(default_factory=list)
    next_page: Selector | None = None  # of its pages, if the site has no paging yet

    def renamed(self, site: str, names: Mapping[str, str]) -> "Draft":
        """With only these of its fields, each under its new name."""
        assert self.wrapper and self.signature
        if not names or not all(name.isprintable() and 0 < len(name) <= 64 for name in names.values()):
            raise UsageError("keep at least one field, and give each a name of up to 64 characters")
        if len(set(names.values())) < len(names):
            raise UsageError("two fields have the same name")

        def kept(by_name: Mapping[str, T]) -> dict[str, T]:
            return {new: by_name[old] for old, new in names.items() if old in by_name}

        return replace(
            self,
            site=site,
            wrapper=Wrapper(record=self.wrapper.record, fields=kept(self.wrapper.fields)),
            signature=replace(self.signature, fields=kept(self.signature.fields)),
            records=[Record(kept(each.values), kept(each.raw), kept(each.notes)) for each in self.records],
        )


def require_no_wrapper(workspace: Workspace, site: str, force: bool) -> None:
    if not force and (path := workspace.versions.path(site)).exists():
        raise RecordmonError(f"{path} exists; pass --force to replace it")


async def fetch_samples(workspace: Workspace, fetcher: Fetcher, config: Config, name: str) -> list[Page]:
    """The first page of each keyword or, for the wrapper of a site's items, some of their pages."""
    owner = config.owner_of(name)
    site = config.settings.sites[owner]
    first_page = Job(first_page_only=True, controls=known_controls(workspace, owner, site))
    async with fetcher.session(owner, config) as fetch:
        jobs = [replace(first_page, keyword=keyword) for keyword in site.searches[:MOST_PAGES]]
        if site.follow and name != owner:
            layouts = workspace.versions.sync(owner).wrapper.layouts
            listed = await fetch(replace(jobs[0], records=job_for(layouts, "").records))
            links = await sandbox.run(_links, listed.pages[0], layouts, site.follow.field)
            jobs = [replace(first_page, item=link) for link in links[:MOST_PAGES]]
        results = await asyncio.gather(*map(fetch, jobs), return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException) and not isinstance(result, PageError):
            raise result
    fetched = [result for result in results if isinstance(result, Fetched)]
    if pages := [each.pages[0] for each in fetched if each.pages[0].status < 400 and not each.stuck]:
        return pages
    if fetched:
        page = fetched[0].pages[0]
        obstacle = wall(page) if page.status not in GONE else None
        raise PageError(
            fetched[0].stuck or (f"the page is {obstacle}" if obstacle else f"the server answered HTTP {page.status}")
        )
    raise PageError(str(next(iter(results), "the list has no links to follow")))


def _links(page: Page, layouts: Sequence[Layout], name: str) -> list[str]:
    records = next(filter(None, (extract(layout, page).records(None) for layout in layouts)), [])
    return [link for record in records if isinstance(link := record.values.get(name), str)]


def seen_elsewhere(workspace: Workspace, sites: Sequence[str], name: str) -> list[str]:
    """A field's values as the other configured sites give them."""
    others = (site for site in workspace.config.settings.sites if site not in sites)
    values = (row.record.values.get(name) for site in others for row in workspace.records.current(site))
    return list(islice((value for value in values if isinstance(value, str)), _MOST_SEEN))


def discovered(name: str, site: Site, pages: Sequence[Page], seen: Sequence[str]) -> Draft:
    ((_, creation),) = discover({name: pages}, seen, {name: site.locale})
    return try_out(name, site, pages, creation)


def try_out(name: str, site: Site, pages: Sequence[Page], creation: Creation | None) -> Draft:
    if creation is None:
        obstacle = wall(pages[0])
        return Draft(name, f"the page is {obstacle}" if obstacle else "no records were found")
    wrapper = Wrapper(record=creation.layout.record, fields=creation.layout.fields)
    searches = [Search(str(place), Fetched([page])) for place, page in enumerate(pages)]
    verdicts = decide(searches, Memory(wrapper, repair="off", locale=site.locale, can_refetch=False)).verdicts
    signature = next(filter(None, (verdict.best.signature for verdict in reversed(verdicts))), None)
    records = [record for verdict in verdicts for record in verdict.records if not record.is_ad]
    signature = replace(signature, ads=0.0) if signature else None
    draft = Draft(
        name, "", wrapper, creation.confidence, signature, records or extract(wrapper, pages[0]).records(None)
    )
    if signature and not (signature.single or site.has_pages):
        listed = (page for page, verdict in zip(pages, verdicts) if verdict.records)
        selectors = (next_page_selector(page, select(wrapper.record, page.root)) for page in listed)
        draft.next_page = next(filter(None, selectors), None)
    if draft.signature is None:
        return replace(draft, refusal="the best wrapper's output does not verify")
    if creation.confidence < CONFIDENT:
        return replace(draft, refusal=f"its confidence of {creation.confidence:.2f} is below {CONFIDENT}")
    return draft


async def install(workspace: Workspace, draft: Draft, cause: Cause, force: bool) -> Version:
    assert draft.wrapper and draft.signature
    versions, site = workspace.versions, draft.site
    async with workspace.site_lock(site):
        require_no_wrapper(workspace, site, force)
        before = versions.sync_or_set_aside(site) or versions.latest(site)  # so that a rollback can bring it back
        with workspace.db.transaction():
            version = versions.add(site, rewritten("", draft.wrapper), cause, [draft.signature])
            report = version_report(workspace, before, version)
            report.after, report.confidence = draft.records, draft.confidence
            report.threshold = CONFIDENT
            announce(workspace, version, report)
            workspace.records.start_baseline(site)
    return version
