"""One run of a site: its searches are fetched side by side, and judged and stored one at a time."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from functools import partial

from monitor.check.incidents import close_others
from monitor.check.outcome import Attempt, Options, Outcome
from monitor.check.pages import Pages, fetch_pages
from monitor.check.recording import Recorder
from monitor.check.search import Search
from monitor.check.wrappers import adopt
from monitor.config import Site
from monitor.errors import Blocked, PageError, RecordmonError, UsageError, did_you_mean
from monitor.extract.page import Page
from monitor.extract.verify import Problem, Weight
from monitor.extract.wrapper import Layout, Wrapper
from monitor.fetch.fetcher import Fetch, Fetcher
from monitor.induce.judgement import LAST_FEW, Situation, Verdict
from monitor.store.versions import Version
from monitor.store.workspace import Workspace

log = logging.getLogger(__name__)
MASS_EMPTY = 3  # searches that do not all run dry at once by chance
_AHEAD = 8  # searches of one site whose pages are held in memory


async def run_site(
    workspace: Workspace, fetcher: Fetcher, name: str, options: Options, done: Callable[[Outcome], None]
) -> None:
    site = workspace.config.settings.sites[name]
    async with fetcher.session(name, site) as fetch, workspace.site_lock(name):
        try:
            await _SiteRun(workspace, fetch, name, site, options, done).run()
        finally:
            workspace.outbox.release(name)


class _SiteRun:
    def __init__(
        self,
        workspace: Workspace,
        fetch: Fetch,
        name: str,
        site: Site,
        options: Options,
        done: Callable[[Outcome], None],
    ) -> None:
        self.workspace, self.fetch, self.name, self.site = workspace, fetch, name, site
        self.options, self.done = options, done
        self.recorder = Recorder(workspace, name, site, options)
        self.ahead, self.turn = asyncio.Semaphore(_AHEAD), asyncio.Lock()
        self.run_dry: list[tuple[Outcome, Page]] = []

    async def run(self) -> None:
        keywords = self.site.searches[:1] if self.options.saved_page is not None else self.site.searches
        try:
            self.version = self._usable_version()
        except UsageError as error:
            for keyword in keywords:
                self._record(Outcome(self.name, keyword, message=str(error), misconfigured=True), None)
            return
        if self.options.by_hand and not self.workspace.versions.signatures(self.version):
            raise RecordmonError(
                f"{self.name} has no signature yet, so there is nothing to repair from; "
                f"one is stored by the first healthy check (`recordmon run --site {self.name}`)"
            )
        if not self.options.dry_run:
            close_others(self.workspace, self.name, self.site.searches)
        async with asyncio.TaskGroup() as checks:
            for keyword in keywords:
                checks.create_task(self._check(keyword))
        doubted = any(incident["ran_dry"] for incident in self.workspace.log.incidents(self.name).values())
        for outcome, page in self.run_dry:
            if (doubted or len(self.run_dry) >= MASS_EMPTY) and not self.options.trust_empty:
                self._disbelieve(outcome, page)
            self._record(outcome, self.version)

    def _disbelieve(self, outcome: Outcome, page: Page) -> None:
        outcome.status, outcome.ran_dry = "broken", True
        outcome.message = (
            "Several searches that had records turned empty at once. "
            f"If they really are, say so with `recordmon run --site {self.name} --trust-empty`."
        )
        verdict = Verdict("broken", self.version.wrapper.layouts[0], problems=[Problem(Weight.FAULT, outcome.message)])
        outcome.attempt = Attempt(page, verdict, None)

    def _usable_version(self) -> Version:
        try:
            version = adopt(self.workspace, self.name)
        except UsageError as error:
            if not (self.options.keep_going and (last_good := self.workspace.versions.latest(self.name))):
                raise
            log.error("%s\n%s goes on with version %d of its wrapper.", error, self.name, last_good.number)
            version = last_good
        _check_field_names(self.site, version.wrapper, f"{self.workspace.config.path}: sites.{self.name}")
        return version

    async def _check(self, keyword: str) -> None:
        async with self.ahead:
            outcome = Outcome(self.name, keyword)
            try:
                fetched = await self._fetch(keyword, self.version.wrapper.layouts, None)
                async with self.turn:
                    await self._decide(outcome, fetched)
            except Exception as error:  # whatever one page does, the other searches go on
                self._record(_failure(outcome, error), self.version)

    async def _decide(self, outcome: Outcome, fetched: Pages) -> None:
        workspace, site, keyword = self.workspace, self.site, outcome.keyword
        last = workspace.log.search(self.name, keyword)
        expected = 0 if self.options.trust_empty else last["records"]
        signatures = workspace.versions.signatures(self.version)
        situation = Situation(self.version.wrapper, signatures, site.threshold, site.locale, expected)
        troubled = keyword in workspace.log.incidents(self.name) and not self.options.by_hand
        undone = workspace.versions.undone(self.name)
        search = Search(site, self.options, situation, undone, troubled, partial(self._fetch, keyword))
        await search.decide(outcome, fetched)
        if site.next_page and _lost_its_pager(outcome, last["page_size"], expected):
            outcome.complete = False
            outcome.message = (
                "Partly read: the first page is full, but next_page matches nothing now. Correct it or, if the "
                f"other pages are gone, say so with `recordmon run --site {self.name} --trust-empty`."
            )
        if outcome.status == "empty" and last["records"]:
            self.run_dry.append((outcome, fetched.pages[0]))
        else:
            self._record(outcome, self.version)

    async def _fetch(self, keyword: str, layouts: Sequence[Layout], outline: str | None) -> Pages:
        if self.options.saved_page is not None:
            return Pages([Page(self.site.url_for(keyword), self.options.saved_page, keyword)])
        return (await fetch_pages(self.fetch, self.site, keyword, layouts, outline)).scrubbed(self.workspace.config)

    def _record(self, outcome: Outcome, version: Version | None) -> None:
        outcome.message = self.workspace.config.without_secrets(outcome.message)
        try:
            if newer := self.recorder.record(outcome, version):
                self.version = newer
        except (sqlite3.Error, OSError) as error:
            outcome = Outcome(self.name, outcome.keyword, message=f"the check could not be stored: {error}")
        self.done(outcome)


def _failure(outcome: Outcome, error: Exception) -> Outcome:
    if not isinstance(error, PageError):
        log.error("The check of %s failed unexpectedly.", outcome.site, exc_info=error)
    message = str(error) if isinstance(error, PageError) else f"internal error: {error!r}"
    return Outcome(
        outcome.site, outcome.keyword, "blocked" if isinstance(error, Blocked) else "failed", message, outcome.started
    )


def _lost_its_pager(outcome: Outcome, page_size: int | None, last_count: int | None) -> bool:
    """A list of several pages does not shrink to exactly one full page by chance."""
    one_page = outcome.publishes and outcome.complete and outcome.page_size is None
    return bool(one_page and page_size and page_size <= len(outcome.records) < (last_count or 0) - LAST_FEW)


def _check_field_names(site: Site, wrapper: Wrapper, place: str) -> None:
    named = {"key": site.key, "watch": site.watch, "ignore": site.ignore}
    named["alert_when"] = tuple(name for each in site.alert_when if (name := each.number_field or each.field))
    for key, names in named.items():
        for name in set(names) - wrapper.fields.keys():
            raise UsageError(f"{place}.{key}: the wrapper has no field {name!r}{did_you_mean(name, wrapper.fields)}")
    for name in filter(None, (condition.number_field for condition in site.alert_when)):
        if wrapper.fields[name].type not in ("price", "number"):
            raise UsageError(
                f'{place}.alert_when: to compare {name}, give it type = "price" or "number" in the wrapper'
            )
