"""`fetcher = "auto"`: the browser stays the authority, and a search earns a shortcut past it by proof."""

import logging
import random
import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from monitor import sandbox
from monitor.changes.identity import Identity
from monitor.check.outcome import Outcome
from monitor.check.proof import Proof
from monitor.check.reader import Reader
from monitor.check.search import Assessment, assess, conclude
from monitor.clock import now, stamp
from monitor.digests import digest
from monitor.errors import Blocked, PageError
from monitor.extract.page import Page
from monitor.fetch.job import Fetched, Resource, are_as_before
from monitor.store.database import as_json
from monitor.verify.judgement import Situation
from monitor.verify.problems import Weight, worst

log = logging.getLogger(__name__)
BETWEEN_AUDITS = 19  # checks
BAR_AFTER_DISAGREEMENT = timedelta(days=7)
BAR_AFTER_MISSES = timedelta(hours=6)
MISSES = 3  # checks in a row that needed the browser after all


class Shortcut:
    """For one check. Its kind is `http`, where plain HTTP gives the records, or `replay`, which only sees no change."""

    def __init__(self, reader: Reader, keyword: str, table: Mapping[str, object]) -> None:
        self._reader, self._workspace, self._keyword = reader, reader.workspace, keyword
        self._search, self._version = (reader.name, keyword), reader.version
        self._basis = digest(as_json([self._version.id, reader.site.url, {**table, "keywords": None}]))
        self._row = row = self._workspace.shortcuts.of(*self._search)
        self._proof = Proof.load(row["proof"], self._basis)
        self._is_earned = bool(row["kind"] and self._proof and row["check_id"] == self._last_check())
        self._answer: Proof | None = None  # what the shortcut said, whether or not that was enough
        self.may_be_earned = not (row["barred_until"] and row["barred_until"] > stamp())

    async def answer(self) -> Outcome | None:
        """None where the browser is needed: there is no shortcut, anything is odd, or an audit is due."""
        if not (self._is_earned and self._proof):
            return None
        with suppress(PageError):
            self._answer = await self._ask(self._proof)
        is_audit = self._row["checks_left"] <= 0 or not _is_recent(self._row["audited_at"])
        if self._answer is None or is_audit or self._lacks_known_records(self._answer):
            return None
        return self._answer.outcome(*self._search, self._version.wrapper, self._row["kind"])

    async def _ask(self, proof: Proof) -> Proof | None:
        fetched = await self._fetch(plain=self._row["kind"] == "http", repeat=proof.resources)
        resources = fetched.resources or ()
        if are_as_before(proof.resources, resources):
            return replace(proof, resources=resources)  # with their newest validators
        if fetched.pages and are_as_before(_data(proof.resources), _data(resources)):
            read = await self._read(fetched)
            return read if read and read.scripts == proof.scripts else None
        return None

    def note_use(self) -> None:
        assert self._answer
        changed = {} if self._answer == self._proof else {"proof": self._answer.dump()}
        self._save(check_id=self._last_check(), checks_left=self._row["checks_left"] - 1, misses=0, **changed)

    def audit(self, outcome: Outcome) -> None:
        """End the shortcut if the browser contradicts it."""
        if self._answer and outcome.complete and outcome.status != "failed" and not self._agree(self._answer, outcome):
            message = f"The {self._row['kind']} shortcut disagreed with the browser, and has ended."
            log.warning("%s: %s", " ".join(self._search).strip(), message)
            outcome.remark(message)
            self._bar(BAR_AFTER_DISAGREEMENT)

    async def earn(self, outcome: Outcome) -> None:
        """After a check in the browser has been stored."""
        is_clean = outcome.status in ("ok", "empty") and outcome.complete and outcome.confidence is None
        if not (self.may_be_earned and is_clean and outcome.fetched and self._version == self._reader.version):
            return
        misses = self._row["misses"] + 1 if self._is_earned and not self._answer else 0
        if misses == MISSES:
            self._bar(BAR_AFTER_MISSES)
            return
        seen = self._proof_of(outcome, outcome.fetched.resources)
        try:
            kind, proof = await self._best(seen, outcome)
        except Exception:  # the check itself is stored, and must not be recorded again as failed
            log.exception("A shortcut for %s could not be tried.", outcome.site)
            return
        # The first stretch has a random length, so that searches that started together are not audited together.
        stretch = BETWEEN_AUDITS if self._row["kind"] else random.randint(BETWEEN_AUDITS // 2, BETWEEN_AUDITS)
        progress = {"check_id": self._last_check(), "checks_left": stretch, "audited_at": stamp(), "misses": misses}
        self._save(kind=kind, proof=proof.dump(), **progress)

    async def _best(self, seen: Proof, outcome: Outcome) -> tuple[str | None, Proof]:
        row, before = self._row, self._proof
        if self._answer and row["kind"] == "http":
            return "http", self._answer
        site = self._reader.site
        if (
            outcome.records
            and not (site.steps or site.form or site.infinite_scroll)
            and not _is_recent(row["http_failed_at"])
        ):
            if (plain := await self._by_plain_http(seen)) and self._agree(plain, outcome):
                return "http", plain
            self._save(http_failed_at=stamp())
        if not (before and seen.resources and {r.url for r in before.resources} == {r.url for r in seen.resources}):
            return None, seen
        if are_as_before(before.resources, seen.resources):  # then the records must be too, or something else decides
            return "replay" if self._agree(before, outcome) else None, seen
        return "replay" if row["kind"] == "replay" else None, seen

    async def _by_plain_http(self, seen: Proof) -> Proof | None:
        """A script may yet overwrite what the server rendered, so the site's steady data requests are watched too."""
        host = urlsplit(self._reader.site.url).hostname
        data = tuple(
            replace(each, validators={}) for each in _data(seen.resources) if urlsplit(each.url).hostname == host
        )
        with suppress(PageError):
            try:
                fetched = await self._fetch(plain=True, repeat=data)
            except Blocked:  # robots.txt often forbids a site's API
                fetched = await self._fetch(plain=True)
            steady = {(each.url, each.digest) for each in data}
            kept = (
                each for each in fetched.resources or () if each.kind == "page" or (each.url, each.digest) in steady
            )
            return await self._read(replace(fetched, resources=tuple(kept)))
        return None

    async def _fetch(self, plain: bool, repeat: tuple[Resource, ...] = ()) -> Fetched:
        return await self._reader.fetch(self._keyword, plain=plain, repeat=repeat, threshold=None)

    async def _read(self, fetched: Fetched) -> Proof | None:
        """Only pages that verify without a doubt give an answer."""
        outcome, situation = Outcome(*self._search), self._reader.situation(None)
        found, scripts = await sandbox.run(_assess_plain, fetched.pages[0], situation)
        await conclude(outcome, found, fetched, situation, self._reader.site)
        if outcome.status != "ok" or not outcome.complete or worst(found.verdict.problems) > Weight.HUNCH:
            return None
        return replace(self._proof_of(outcome, fetched.resources), scripts=scripts)

    def _lacks_known_records(self, answer: Proof) -> bool:
        if self._proof and answer.records is self._proof.records:  # the last check has compared them
            return self._workspace.records.has_misses(*self._search)
        known = [each.record for each in self._workspace.records.in_view(*self._search)]
        return len(self._identity(answer).match(known, answer.records)) < len(known)

    def _agree(self, proof: Proof, outcome: Outcome) -> bool:
        identity = self._identity(proof)
        ours, theirs = (Counter(map(identity.content, each)) for each in (proof.records, outcome.records))
        return (proof.status, proof.cut_off, ours) == (outcome.status, outcome.cut_off, theirs)

    def _identity(self, proof: Proof) -> Identity:
        return Identity(self._version.wrapper.layouts[proof.layout].fields, single=proof.single)

    def _proof_of(self, outcome: Outcome, resources: tuple[Resource, ...] | None) -> Proof:
        return Proof.of(outcome, self._version.wrapper, self._basis, resources or ())

    def _last_check(self) -> int | None:
        return self._workspace.log.search(*self._search).get("check_id")

    def _bar(self, time: timedelta) -> None:
        self.may_be_earned = False
        self._save(kind=None, proof=None, misses=0, barred_until=stamp(now() + time))

    def _save(self, **values: object) -> None:
        with suppress(sqlite3.Error):  # then its check_id is out of date, and the next check uses the browser
            self._workspace.shortcuts.set(*self._search, **values)


def _assess_plain(page: Page, situation: Situation) -> tuple[Assessment, int]:
    """With a digest of the page's scripts, since a new one may change what the browser shows."""
    scripts = [each.get("src", "") for each in page.root.iter("script") if "json" not in each.get("type", "")]
    found = assess(page, situation, None)
    return replace(found, verdict=replace(found.verdict, signature=None)), digest(" ".join(scripts))


def _data(resources: tuple[Resource, ...] | None) -> list[Resource]:
    return [each for each in resources or () if each.kind == "data"]


def _is_recent(moment: str | None) -> bool:
    return moment is not None and stamp(now() - timedelta(days=1)) < moment <= stamp()
