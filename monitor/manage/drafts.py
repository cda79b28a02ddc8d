"""Giving a site its wrapper: fetch, induce, verify, store and report."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from monitor import sandbox
from monitor.check.memory import known_controls
from monitor.check.reader import job_for
from monitor.check.versioning import adopt, announce
from monitor.config import Config
from monitor.errors import PageError, RecordmonError
from monitor.extract.notices import wall
from monitor.extract.records import extract
from monitor.extract.wrapper import Layout, is_named_alike
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.interpret.creation import CONFIDENT
from monitor.manage.fields_in_use import require_fields_in_use
from monitor.manage.new_site import Plan
from monitor.pages.page import Page
from monitor.report.wrapper_report import version_report
from monitor.store.versions import Cause, Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import rewritten
from monitor.verify.corrected import Edit, merged
from monitor.verify.drafting import Draft
from monitor.verify.first_results import PENDING_WRAPPER
from monitor.verify.inputs import GONE, Fetched

MOST_PAGES = 8  # of one site that a wrapper is made from
_MOST_SEEN = 20_000


def require_no_wrapper(workspace: Workspace, site: str, force: bool) -> None:
    if not force and (path := workspace.versions.path(site)).exists():
        raise RecordmonError(f"{path} exists; pass --force to replace it")


async def fetch_samples(
    workspace: Workspace, fetcher: Fetcher, config: Config, name: str, keywords: Sequence[str] = ()
) -> list[Page]:
    """The first page of each keyword or, for the wrapper of a site's items, some of their pages."""
    owner = config.owner_of(name)
    site = config.settings.sites[owner]
    first_page = Job(first_page_only=True, controls=known_controls(workspace, owner, site))
    async with fetcher.session(owner, config) as fetch:
        jobs = [replace(first_page, keyword=keyword) for keyword in (keywords or site.searches)[:MOST_PAGES]]
        if site.follow and name != owner:
            layouts = workspace.versions.sync(owner).wrapper.layouts
            listed = await fetch(replace(jobs[0], records=job_for(layouts, "").records))
            links = await sandbox.run(_links, listed.pages[0], layouts, site.follow.field)
            jobs = [replace(first_page, item=link) for link in links[: len(keywords) or MOST_PAGES]]
        results = await asyncio.gather(*map(fetch, jobs), return_exceptions=True)
    return first_pages(results)


def first_pages(results: Sequence[Fetched | BaseException]) -> list[Page]:
    """Those that came. If none did, it raises and says why."""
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


async def install(workspace: Workspace, draft: Draft, cause: Cause, force: bool) -> Version:
    """A draft without a wrapper is for a search that has yet to find anything."""
    versions, site = workspace.versions, draft.site
    text = rewritten("", draft.wrapper) if draft.wrapper else PENDING_WRAPPER
    async with workspace.site_lock(site):
        require_no_wrapper(workspace, site, force)
        versions.sync_or_set_aside(site)  # so that a rollback can bring it back
        before = versions.latest(site)
        with workspace.db.transaction():
            version = versions.add(site, text, cause, [draft.signature] if draft.signature else [])
            report = version_report(workspace, before, version)
            report.after, report.confidence = draft.records, draft.confidence
            report.threshold = CONFIDENT
            announce(workspace, version, report)
            if not (before and before.wrapper.model_dump() == version.wrapper.model_dump()):
                workspace.records.start_baseline(site)
    return version


async def add_site(workspace: Workspace, plan: Plan, cause: Cause, force: bool) -> Version:
    new = plan.new.with_settings(key=list(plan.draft.key))
    new.config("none")  # so that no wrapper is written for settings that will be refused
    version = await install(workspace, plan.draft, cause, force)
    new.save()
    return version


async def revise(workspace: Workspace, site: str, edit: Edit, cause: Cause) -> Version:
    """The other layouts, the comments and the history stay."""
    versions = workspace.versions
    async with workspace.site_lock(site):
        before = adopt(workspace, site)
        first = before.wrapper.layouts[0]
        layout = merged(edit.seen, edit.wanted, first)
        require_fields_in_use(workspace, site, layout)
        text = rewritten(before.text, edit.leaving_out(before.wrapper.revised(layout)))
        if text == before.text:
            return before
        with workspace.db.transaction():
            version = versions.add(site, text, cause, versions.signatures(before))
            announce(workspace, version, version_report(workspace, before, version))
            if edit.is_other_list or not is_named_alike(first, layout):
                workspace.records.start_baseline(site)
    return version
