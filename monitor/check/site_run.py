"""One run of a site: its searches are fetched side by side, decided together, and stored one at a time."""

import asyncio
import math
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest

from monitor.alerts.incidents import close_others
from monitor.changes.diff import Known
from monitor.check.alert_pictures import fetch_alert_pictures
from monitor.check.commit import commit
from monitor.check.followed import Items
from monitor.check.memory import history_of
from monitor.check.outcome import Options, Outcome, why_failed
from monitor.check.publishing import Entry
from monitor.check.reader import EDITED, Reader
from monitor.check.shortcuts import Shortcut
from monitor.check.waiting import learn_from_first_page, learn_from_first_results
from monitor.clock import now
from monitor.config import Config
from monitor.config.condition import SlowPattern
from monitor.errors import RecordmonError, UsageError, did_you_mean
from monitor.extract.wrapper import Field
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Fetch
from monitor.store.versions import EditedMeanwhile, Version
from monitor.store.workspace import Workspace
from monitor.verify.inputs import Fetched
from monitor.verify.search import Search
from monitor.verify.verdict import Verdict, failure

_TOGETHER = 16  # searches of one site whose pages are held in memory, and decided in one step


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
            await fetch_alert_pictures(workspace, fetch, name)
        finally:
            workspace.outbox.release(name)


@dataclass(frozen=True)
class _Check:
    search: Search
    version: Version
    started: datetime
    known: Sequence[Known]
    shortcut: Shortcut | None
    answer: Verdict | None = None  # the shortcut's, which needs no decision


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
        self.workspace = workspace
        self.name = name
        self.site = site = config.settings.sites[name]
        self.config = config
        self.options = options
        self.done = done
        self.reader = Reader(workspace, fetch, name, site, options)
        self.items = site.follow and Items(Reader(workspace, fetch, site.follow.wrapper, site, options), site.follow)
        self.takes_shortcuts = site.fetcher == "auto" and not (options.by_hand or options.trust_empty)

    async def run(self) -> None:
        keywords = self.site.searches[:1] if self.options.saved_page is not None else self.site.searches
        try:
            fields = self.reader.version.wrapper.fields
            fields = self.items.fields_beside(fields) if self.items else fields
            if not self.reader.version.wrapper.pending:
                check_field_names(self.config, self.name, fields)
        except UsageError as error:
            for keyword in keywords:
                await self._commit(Entry(failure(keyword, str(error)), now(), is_misconfigured=True))
            return
        if self.options.by_hand and not self.workspace.versions.signatures(self.reader.version):
            raise RecordmonError(
                f"{self.name} has no signature yet, so there is nothing to repair from; "
                f"one is stored by the first healthy check (`recordmon run --site {self.name}`)"
            )
        if not self.options.dry_run:
            for wrapper in self.site.wrappers(self.name):
                close_others(self.workspace, wrapper, self.site.searches)
        steps = math.ceil(len(keywords) / _TOGETHER)
        batches = [
            keywords[step * len(keywords) // steps : (step + 1) * len(keywords) // steps] for step in range(steps)
        ]
        async with aclosing(self._fetched(batches)) as fetched:
            async for checks in fetched:
                for check in checks:
                    if check.answer:
                        await self._conclude(check, check.search, check.answer)
                await self._decide({check.search.keyword: check for check in checks if not check.answer})

    async def _fetched(self, batches: Sequence[Sequence[str]]) -> AsyncGenerator[list[_Check], None]:
        """Where no delay sets the pace, a batch is fetched while the one before it is decided."""
        ahead: dict[str, asyncio.Task[_Check]] = {}
        try:
            for batch, following in zip_longest(batches, () if self.site.delay else batches[1:], fillvalue=()):
                ahead |= {
                    each: asyncio.create_task(self._fetch(each)) for each in (*batch, *following) if each not in ahead
                }
                yield await asyncio.gather(*(self._current(ahead.pop(keyword)) for keyword in batch))
        finally:
            for task in ahead.values():
                task.cancel()
            await asyncio.gather(*ahead.values(), return_exceptions=True)

    async def _current(self, fetching: Awaitable[_Check]) -> _Check:
        """One that was fetched for a wrapper which has been repaired since is fetched again."""
        check = await fetching
        return check if check.version == self.reader.version else await self._fetch(check.search.keyword)

    async def _fetch(self, keyword: str) -> _Check:
        reader, started = self.reader, now()
        version = reader.version
        known = self.workspace.records.in_view(self.name, keyword)
        history = history_of(self.workspace, version, self.site, keyword, known, reader.is_troubled(keyword))
        shortcut = Shortcut(reader, keyword, history, self.config.tables[self.name]) if self.takes_shortcuts else None
        if shortcut and (answer := await shortcut.answer()):
            return _Check(Search(keyword, Fetched(), history), version, started, known, shortcut, answer)
        fetched = await reader.fetch(keyword, trace=bool(shortcut and shortcut.may_be_earned))
        return _Check(Search(keyword, fetched, history), version, started, known, shortcut)

    async def _decide(self, checks: Mapping[str, _Check], objection: str = "") -> None:
        if not checks:
            return
        try:
            decided = await self._verdicts([check.search for check in checks.values()], objection)
        except Exception as error:
            # One page may have taken too long, or too much memory. Alone, it does no harm to the others.
            for keyword, check in checks.items():
                if len(checks) > 1:
                    await self._decide({keyword: check}, objection)
                else:
                    await self._conclude(check, check.search, failure(keyword, why_failed(self.name, error)))
            return
        for place, (search, verdict) in enumerate(decided):
            try:
                await self._conclude(checks[search.keyword], search, verdict)
            except EditedMeanwhile:
                rest = {each.keyword: replace(checks[each.keyword], search=each) for each, _ in decided[place:]}
                await self._decide(rest, EDITED)
                return

    async def _verdicts(self, searches: Sequence[Search], objection: str) -> list[tuple[Search, Verdict]]:
        reader = self.reader
        if reader.version.wrapper.pending and reader.version.wrapper.text_field:
            await learn_from_first_page(reader, searches[0].fetched)
        if reader.version.wrapper.pending and not reader.version.wrapper.text_field:
            decided = await reader.decide(searches)
            if not await learn_from_first_results(reader, searches, [verdict for _, verdict in decided]):
                return decided
            searches = [replace(each, fetched=await reader.fetch(each.keyword)) for each in searches]
        return await reader.decide(searches, objection)

    async def _conclude(self, check: _Check, search: Search, verdict: Verdict) -> None:
        shortcut = check.shortcut
        if shortcut and not check.answer:
            verdict = shortcut.audited(verdict)
        page = next(iter(search.fetched.pages), None)
        entry = Entry(verdict, check.started, check.known, page, shortcut.kind if shortcut and check.answer else None)
        try:
            if self.items and verdict.publishes and self.options.saved_page is None:
                entry = await self.items.completed(entry, self.reader.version.wrapper, search.history)
        except Exception as error:
            verdict = failure(verdict.keyword, why_failed(self.name, error))
            entry = Entry(verdict, check.started)
        if await self._commit(entry) and shortcut:
            if check.answer:
                shortcut.note_use()
            else:
                await shortcut.earn(verdict, search.fetched)

    async def _commit(self, entry: Entry) -> bool:
        """Returns whether it could be stored."""
        remarks = list(map(self.workspace.config.secrets.hide, entry.verdict.remarks))
        try:
            await self.workspace.db.wait_until_free()
            outcome = commit(self.reader, replace(entry, verdict=replace(entry.verdict, remarks=remarks)))
        except EditedMeanwhile:
            raise
        except SlowPattern as error:  # nothing is stored, so the changes are told once it is mended
            await self._commit(Entry(failure(entry.verdict.keyword, str(error)), entry.started, is_misconfigured=True))
            return False
        except Exception as error:
            why = f"the check could not be stored: {why_failed(self.name, error)}"
            outcome = Outcome(self.name, failure(entry.verdict.keyword, why), is_lost=True)
        self.done(outcome)
        return not outcome.is_lost


def check_field_names(config: Config, name: str, fields: Mapping[str, Field]) -> None:
    """A condition or an `ignore` in [defaults] is for the sites that have its field."""
    site, defaults, place = config.settings.sites[name], config.settings.defaults, f"{config.path}: sites.{name}"
    conditions = site.alert_when if site.alert_when != defaults.alert_when else ()
    named = {
        "key": site.key,
        "watch": site.watch,
        "ignore": site.ignore if site.ignore != defaults.ignore else (),
        "alert_when": tuple(each.named_field for each in conditions if each.named_field),
    }
    for key, names in named.items():
        for missing in set(names) - fields.keys():
            raise UsageError(f"{place}.{key}: the wrapper has no field {missing!r}{did_you_mean(missing, fields)}")
    for condition in conditions:
        if condition.misses_stock_in(fields):
            raise UsageError(f'{place}.alert_when: in_stock needs a field such as in_stock = {{ item = "in_stock" }}')
        if not condition.applies_to(fields):
            raise UsageError(
                f'{place}.alert_when: to compare {condition.named_field}, give it type = "price" or "number" '
                "in the wrapper"
            )
