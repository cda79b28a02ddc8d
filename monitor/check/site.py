"""One run of a site: its searches are fetched side by side, and judged and stored one at a time."""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import replace

from monitor.check.completeness import doubt_completeness
from monitor.check.controls import believe_controls, give_up
from monitor.check.incidents import close_others
from monitor.check.items import Items
from monitor.check.outcome import Attempt, Options, Outcome, failure
from monitor.check.reader import Reader
from monitor.check.shortcuts import Shortcut
from monitor.config import Config
from monitor.config.site import Site
from monitor.errors import RecordmonError, UsageError, did_you_mean
from monitor.extract.verify import Problem, Weight
from monitor.extract.wrapper import Field
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Fetch, Fetched
from monitor.induce.judgement import Verdict
from monitor.store.workspace import Workspace

MASS_EMPTY = 3  # searches that do not all run dry at once by chance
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
        self.run_dry: list[Outcome] = []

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
        doubted = any(incident["ran_dry"] for incident in self.workspace.log.incidents(self.name).values())
        for outcome in self.run_dry:
            if (doubted or len(self.run_dry) >= MASS_EMPTY) and not self.options.trust_empty:
                self._disbelieve(outcome)
            await self._record(outcome)

    async def _check(self, keyword: str) -> None:
        async with self.ahead:
            outcome = Outcome(self.name, keyword)
            try:
                if self.site.fetcher == "auto" and not (self.options.by_hand or self.options.trust_empty):
                    await self._check_by_shortcut(outcome, Shortcut(self.reader, keyword, self.table))
                else:
                    fetched = await self.reader.fetch(keyword)
                    async with self.turn:
                        await self._decide(outcome, fetched)
                        await self._finish(outcome)
            except Exception as error:  # whatever one page does, the other searches go on
                await self._record(failure(outcome, error))

    async def _check_by_shortcut(self, outcome: Outcome, shortcut: Shortcut) -> None:
        if answer := await shortcut.answer():
            async with self.turn:
                if await self._finish(replace(answer, started=outcome.started)):
                    shortcut.note_use()
            return
        fetched = await self.reader.fetch(outcome.keyword, trace=shortcut.may_be_earned)
        async with self.turn:
            await self._decide(outcome, fetched)
            shortcut.audit(outcome)
            stored = await self._finish(replace(outcome))
        if stored:
            await shortcut.earn(outcome)

    async def _decide(self, outcome: Outcome, fetched: Fetched) -> None:
        last = self.workspace.log.search(self.name, outcome.keyword)
        if fetched.stuck:
            await give_up(outcome, fetched, has_worked=last["records"] is not None)
            return
        expected = 0 if self.options.trust_empty else last["records"]
        await self.reader.decide(outcome, fetched, expected)
        if not self.options.trust_empty:
            doubt_completeness(outcome, self.site, last)
        believe_controls(outcome, self.reader.version.wrapper)

    async def _finish(self, outcome: Outcome) -> bool:
        """Returns whether it is stored by now."""
        if outcome.status == "empty" and self.workspace.log.search(self.name, outcome.keyword)["records"]:
            self.run_dry.append(outcome)
            return False
        if self.items and outcome.publishes and self.options.saved_page is None:
            await self.items.complete(outcome)
        return await self._record(outcome)

    def _disbelieve(self, outcome: Outcome) -> None:
        assert outcome.fetched
        outcome.status, outcome.ran_dry, outcome.sightings = "broken", True, []
        outcome.message = (
            "Several searches that had records turned empty at once. "
            f"If they really are, say so with `recordmon run --site {self.name} --trust-empty`."
        )
        layout = self.reader.version.wrapper.layouts[0]
        verdict = Verdict("broken", layout, problems=[Problem(Weight.FAULT, outcome.message)])
        outcome.attempt = Attempt(outcome.fetched.pages[0], verdict, None)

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
