"""One run of a site: its searches are fetched side by side, and judged and stored one at a time."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace

from monitor.alerts.incidents import close_others
from monitor.check.control_log import believe_controls, doubt_controls, give_up
from monitor.check.doubts import Doubts, doubt_together
from monitor.check.followed import Items
from monitor.check.outcome import Options, Outcome, failure
from monitor.check.publishing import scope_of
from monitor.check.reader import Reader
from monitor.check.shortcuts import Shortcut
from monitor.config import Config
from monitor.config.site import Site
from monitor.errors import RecordmonError, UsageError, did_you_mean
from monitor.extract.wrapper import Field
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Fetch, Fetched
from monitor.store.workspace import Workspace

_AHEAD = 8  # searches of one site whose pages are held in memory


async def run_site(
    workspace: Workspace,
    fetcher: Fetcher,
    name: str,
    options: Options,
    done: Callable[[Outcome], None],
    started: Callable[[], None] = lambda: None,
) -> None:
    config = workspace.config  # a reload does not change a run that has begun
    async with fetcher.session(name, config) as fetch, workspace.site_lock(name):
        started()
        try:
            await _SiteRun(workspace, fetch, name, config, options, done).run()
        finally:
            workspace.outbox.release(name)


class _SiteRun:
    def __init__(
        self,
        workspace: Workspace,
        fetch: Fetch,
        name: str,
        config: Config,
        options: Options,
        done: Callable[[Outcome], None],
    ) -> None:
        site, self.table = config.settings.sites[name], config.tables[name]
        self.workspace, self.name, self.site, self.options, self.done = workspace, name, site, options, done
        self.reader = Reader(workspace, fetch, name, site, options)
        self.items = site.follow and Items(Reader(workspace, fetch, site.follow.wrapper, site, options), site.follow)
        self.ahead, self.turn = asyncio.Semaphore(_AHEAD), asyncio.Lock()
        self.held: list[Doubts] = []

    async def run(self) -> None:
        keywords = self.site.searches[:1] if self.options.saved_page is not None else self.site.searches
        try:
            fields = self.reader.version.wrapper.fields
            fields = self.items.fields_beside(fields) if self.items else fields
            check_field_names(self.site, fields, f"{self.workspace.config.path}: sites.{self.name}")
        except UsageError as error:
            for keyword in keywords:
                await self._record(Outcome(self.name, keyword, message=str(error), misconfigured=True))
            return
        if self.options.by_hand and not self.workspace.versions.signatures(self.reader.version):
            raise RecordmonError(
                f"{self.name} has no signature yet, so there is nothing to repair from; "
                f"one is stored by the first healthy check (`recordmon run --site {self.name}`)"
            )
        for wrapper in () if self.options.dry_run else self.site.wrappers(self.name):
            close_others(self.workspace, wrapper, self.site.searches)
        async with asyncio.TaskGroup() as checks:
            for keyword in keywords:
                checks.create_task(self._check(keyword))
        if self.held:
            doubt_together(self.held, any(each["ran_dry"] for each in self.workspace.log.incidents(self.name).values()))
        for each in self.held:
            async with self._guarding(each.outcome):
                await self._finish(each.outcome)

    @asynccontextmanager
    async def _guarding(self, outcome: Outcome) -> AsyncIterator[None]:
        try:
            yield
        except Exception as error:  # whatever one page does, the other searches go on
            await self._record(failure(outcome, error))

    async def _check(self, keyword: str) -> None:
        async with self.ahead, self._guarding(outcome := Outcome(self.name, keyword)):
            if self.site.fetcher == "auto" and not (self.options.by_hand or self.options.trust_empty):
                await self._check_by_shortcut(outcome, Shortcut(self.reader, keyword, self.table))
                return
            fetched = await self.reader.fetch(keyword)
            async with self.turn:
                if await self._decide(outcome, fetched):
                    await self._finish(outcome)

    async def _check_by_shortcut(self, outcome: Outcome, shortcut: Shortcut) -> None:
        if answer := await shortcut.answer():
            async with self.turn:
                if await self._finish(replace(answer, started=outcome.started)):
                    shortcut.note_use()
            return
        fetched = await self.reader.fetch(outcome.keyword, trace=shortcut.may_be_earned)
        async with self.turn:
            is_decided = await self._decide(outcome, fetched)
            shortcut.audit(outcome)
            is_stored = is_decided and await self._finish(replace(outcome))
        if is_stored:
            await shortcut.earn(outcome)

    async def _decide(self, outcome: Outcome, fetched: Fetched) -> bool:
        """False if it is held until the site's other searches show whether to believe it."""
        last, trusted = self.workspace.log.search(self.name, outcome.keyword), self.options.trust_empty
        if fetched.stuck:
            await give_up(outcome, fetched, self.site, has_worked=last["records"] is not None)
            return True
        await self.reader.decide(outcome, fetched, 0 if trusted else last["records"])
        doubts = Doubts(self.workspace, self.site, outcome, last)
        is_compared = outcome.publishes and not (trusted or self.options.accept or self.options.saved_page)
        is_compared = is_compared and last["scope"] == scope_of(self.site)
        is_replaced, is_repair = is_compared and doubts.are_strangers, outcome.attempt is not None
        if outcome.publishes and doubt_controls(outcome, self.reader.version.wrapper, is_replaced):
            return True
        if is_compared:
            doubts.raise_any()
        believe_controls(outcome, self.reader.version.wrapper)
        ran_dry = outcome.status == "empty" and last["records"] and not trusted
        if ran_dry or (is_replaced and not is_repair):
            self.held.append(doubts)
            return False
        return True

    async def _finish(self, outcome: Outcome) -> bool:
        """Returns whether it could be stored."""
        if self.items and outcome.publishes and self.options.saved_page is None:
            await self.items.complete(outcome)
        return await self._record(outcome)

    async def _record(self, outcome: Outcome) -> bool:
        outcome.message = self.workspace.config.secrets.hide(outcome.message)
        try:
            await self.workspace.db.wait_until_free()
            self.reader.record(outcome)
        except (sqlite3.Error, OSError) as error:
            outcome = Outcome(self.name, outcome.keyword, message=f"the check could not be stored: {error}", lost=True)
        self.done(outcome)
        return not outcome.lost


def check_field_names(site: Site, fields: Mapping[str, Field], place: str) -> None:
    named = {"key": site.key, "watch": site.watch, "ignore": site.ignore}
    named["alert_when"] = tuple(name for each in site.alert_when if (name := each.number_field or each.field))
    for key, names in named.items():
        for name in set(names) - fields.keys():
            raise UsageError(f"{place}.{key}: the wrapper has no field {name!r}{did_you_mean(name, fields)}")
    for name in filter(None, (condition.number_field for condition in site.alert_when)):
        if fields[name].type not in ("price", "number"):
            raise UsageError(
                f'{place}.alert_when: to compare {name}, give it type = "price" or "number" in the wrapper'
            )
