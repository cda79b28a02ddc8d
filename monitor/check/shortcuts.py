"""`fetcher = "auto"`: the browser stays the authority, and a search earns a shortcut past it by proof."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from monitor import sandbox
from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.check.proof import Proof, without_json
from monitor.check.reader import Reader
from monitor.check.shortcut_reading import decide_plain, learn_from_visit
from monitor.clock import now, stamp
from monitor.derive.derivation import Derivation
from monitor.derive.precedent import OutOfRange
from monitor.derive.recipes import Doubt
from monitor.derive.script_inputs import ScriptInputs
from monitor.digests import digest
from monitor.errors import PageError
from monitor.fetch.job import are_as_before
from monitor.store.database import as_json
from monitor.verify.inputs import Fetched, History, Resource
from monitor.verify.search import Search
from monitor.verify.signals import HUNCHES
from monitor.verify.verdict import Verdict

log = logging.getLogger(__name__)
BETWEEN_AUDITS = 19  # checks
BAR_AFTER_DISAGREEMENT = timedelta(days=7)
BAR_AFTER_MISSES = timedelta(hours=6)
MISSES = 3  # checks in a row that needed the browser after all


class Shortcut:
    """For one check. Its kind is `http` or `data`, where the page or its JSON gives the records, or `replay`."""

    def __init__(self, reader: Reader, keyword: str, history: History, table: Mapping[str, object]) -> None:
        self._reader = reader
        self._workspace = reader.workspace
        self._keyword = keyword
        self._label = f"{reader.name} {keyword}".strip()
        self._history = history
        self._version = reader.version
        self._basis = digest(
            as_json([self._version.id, reader.site.url, {**table, "keywords": None}, *reader.site.dates])
        )
        self._state = state = self._workspace.shortcuts.of(reader.name, keyword)
        self._proof = Proof.load(state.proof, self._basis)
        self._is_earned = bool(state.kind and self._proof and state.check_id == self._last_check())
        self._answer: Proof | None = None  # what the shortcut said, whether or not that was enough
        self.kind = state.kind
        self.may_be_earned = not (state.barred_until and state.barred_until > stamp())

    async def answer(self) -> Verdict | None:
        """None where the browser is needed: there is no shortcut, anything is odd, or an audit is due."""
        if not (self._is_earned and self._proof):
            return None
        try:
            self._answer = await self._ask(self._proof)
        except Exception:  # the browser can still make the check
            log.exception("The shortcut for %s has failed.", self._label)
        is_audit = self._state.checks_left <= 0 or not _is_recent(self._state.audited_at)
        if self._answer is None or is_audit or self._lacks_known_records(self._answer):
            return None
        return self._answer.verdict(self._keyword, self._version.wrapper)

    async def _ask(self, proof: Proof) -> Proof | None:
        fetched = await self._fetch(plain=self._state.kind == "http", repeat=proof.resources)
        resources = fetched.resources or ()
        if fetched.stuck:
            return None
        if are_as_before(proof.resources, resources):
            return replace(proof, resources=without_json(resources))  # with their newest validators
        if proof.derivation:
            return self._derived(proof, proof.derivation, resources)
        if fetched.pages and are_as_before(_of_kind("data", proof.resources), _of_kind("data", resources)):
            read = await self._read(fetched)
            if read is None or read.inputs.is_as(proof.inputs, read.records != proof.records):
                return read
            log.info("%s needs the browser: its scripts, or what they are handed, have changed.", self._label)
        return None

    def _derived(self, proof: Proof, derivation: Derivation, resources: tuple[Resource, ...]) -> Proof | None:
        body = next((each.json for each in resources if each.url == derivation.url), "")
        others = ([each for each in side if each.url != derivation.url] for side in (proof.resources, resources))
        if not are_as_before(*others):
            return None
        proof = replace(proof, resources=without_json(resources))
        try:
            with suppress(OutOfRange):
                return replace(proof, records=derivation.records_in(body, proof.records))
            proofs = (
                Proof.load(each, self._basis) for each in self._workspace.shortcuts.data_proofs(self._reader.name)
            )
            derivation = derivation.beside(each.derivation for each in proofs if each and each.derivation)
            return replace(proof, records=derivation.records_in(body, proof.records), derivation=derivation)
        except Doubt as doubt:
            log.info("%s needs the browser: %s.", self._label, doubt)
            return None

    def note_use(self) -> None:
        assert self._answer
        changed = {} if self._answer == self._proof else {"proof": self._answer.dump()}
        self._save(check_id=self._last_check(), checks_left=self._state.checks_left - 1, misses=0, **changed)

    def audited(self, verdict: Verdict) -> Verdict:
        """Ends the shortcut if the browser contradicts it."""
        if (
            not (self._answer and verdict.is_complete)
            or verdict.status == "failed"
            or self._agree(self._answer, verdict)
        ):
            return verdict
        message = f"The {self.kind} shortcut disagreed with the browser, and has ended."
        log.warning("%s: %s", self._label, message)
        self._bar(BAR_AFTER_DISAGREEMENT)
        return replace(verdict, remarks=[*verdict.remarks, message])

    async def earn(self, verdict: Verdict, fetched: Fetched) -> None:
        """After a check in the browser has been stored."""
        is_plain = verdict.best.kind in ("records", "empty") and verdict.status != "degraded" and not verdict.attempt
        if not (self.may_be_earned and is_plain and verdict.is_complete and self._version == self._reader.version):
            return
        misses = self._state.misses + 1 if self._is_earned and not self._answer else 0
        if misses == MISSES:
            log.info("%s has needed the browser %d times in a row, so its shortcut rests.", self._label, MISSES)
            self._bar(BAR_AFTER_MISSES)
            return
        seen = self._proof_of(verdict, fetched.resources)
        try:
            kind, proof = await self._best(seen, verdict, fetched)
        except Exception:  # the check itself is stored, and must not be recorded again as failed
            log.exception("A shortcut for %s could not be tried.", self._reader.name)
            return
        progress = {"check_id": self._last_check(), "checks_left": self._checks_to_audit(), "misses": misses}
        self._save(kind=kind, proof=proof.dump(), audited_at=stamp(), **progress)

    def _checks_to_audit(self) -> int:
        """A site's searches stay in step, so that one start of the browser serves them all. Sites are out of step."""
        if self._state.kind:
            return (self._state.checks_left - 1) % (BETWEEN_AUDITS + 1)
        return BETWEEN_AUDITS - digest(self._reader.name) % (BETWEEN_AUDITS // 2)

    async def _best(self, seen: Proof, verdict: Verdict, fetched: Fetched) -> tuple[str | None, Proof]:
        before = self._proof
        if self._answer and self._state.kind == "http":
            return "http", self._answer
        site = self._reader.site
        if (
            verdict.records
            and not (site.steps or site.form or site.infinite_scroll)
            and not _is_recent(self._state.http_failed_at)
        ):
            if (plain := await self._by_plain_http(seen)) and self._agree(plain, verdict):
                return "http", await self._with_noise_known(plain, seen)
            self._save(http_failed_at=stamp())
        if derivation := await self._derivation(verdict, fetched):
            return "data", replace(seen, derivation=derivation)
        if not (before and seen.resources and {r.url for r in before.resources} == {r.url for r in seen.resources}):
            return None, seen
        if are_as_before(before.resources, seen.resources):  # then the records must be too, or something else decides
            return "replay" if self._agree(before, verdict) else None, seen
        return "replay" if self._state.kind in ("replay", "data") else None, seen

    async def _derivation(self, verdict: Verdict, fetched: Fetched) -> Derivation | None:
        shortcuts, name = self._workspace.shortcuts, self._reader.name
        stored, samples, derivation = shortcuts.samples(name, self._keyword), None, None
        if len(fetched.pages) == 1 and any(each.json for each in fetched.resources or ()):
            locale = self._reader.site.locale
            samples, derivation = await sandbox.run(learn_from_visit, stored, fetched, verdict, self._basis, locale)
        if samples != stored:
            shortcuts.keep_samples(name, self._keyword, samples)
        return derivation

    async def _with_noise_known(self, plain: Proof, seen: Proof) -> Proof:
        """The browser agrees with this page, so whatever has changed for its scripts has had no effect."""
        before = self._proof if self._state.kind == "http" else None
        if before:
            is_news = plain.records != before.records
            if plain.inputs.is_as(before.inputs, is_news):
                return plain
            plain = replace(plain, inputs=plain.inputs.borne_out(before.inputs, is_news))
        if are_as_before(_of_kind("page", seen.resources), _of_kind("page", plain.resources)):
            return plain
        again = await self._read(await self._fetch(plain=True))
        if again is None or again.records != plain.records:
            return plain
        return replace(plain, inputs=plain.inputs.beside(again.inputs))

    async def _by_plain_http(self, seen: Proof) -> Proof | None:
        """A script may yet overwrite what the server rendered, so the site's steady data requests are watched too."""
        host = urlsplit(self._reader.site.url).hostname
        data = tuple(
            replace(each, validators={})
            for each in _of_kind("data", seen.resources)
            if urlsplit(each.url).hostname == host
        )
        fetched = await self._fetch(plain=True, repeat=data)
        if fetched.is_refused:  # robots.txt often forbids a site's API
            fetched = await self._fetch(plain=True)
        steady = {(each.url, each.digest) for each in data}
        kept = (each for each in fetched.resources or () if each.kind == "page" or (each.url, each.digest) in steady)
        return await self._read(replace(fetched, resources=tuple(kept))) if fetched.pages else None

    async def _fetch(self, plain: bool, repeat: tuple[Resource, ...] = ()) -> Fetched:
        return await self._reader.fetch(self._keyword, plain=plain, repeat=repeat)

    async def _read(self, fetched: Fetched) -> Proof | None:
        """Only pages that verify without a doubt give an answer."""
        memory = replace(self._reader.memory(), repair="off", can_refetch=False, learns=False)
        search = Search(self._keyword, fetched, self._history)
        try:
            before = self._proof.inputs if self._proof else ScriptInputs()
            verdict, inputs = await sandbox.run(decide_plain, search, memory, before)
        except PageError:
            return None
        is_clean = verdict.best.kind == "records" and all(signal.name in HUNCHES for signal in verdict.best.signals)
        if not (is_clean and verdict.is_complete):
            return None
        return replace(self._proof_of(verdict, fetched.resources), inputs=inputs)

    def _lacks_known_records(self, answer: Proof) -> bool:
        if self._proof and answer.records is self._proof.records:  # the last check has compared them
            return bool(self._history.missed)
        known = [*self._history.known, *self._history.missed]
        return len(Matching(self._identity(answer), known, answer.records).pairs) < len(known)

    def _agree(self, proof: Proof, verdict: Verdict) -> bool:
        identity = self._identity(proof)
        ours, theirs = (Counter(map(identity.content, each)) for each in (proof.records, verdict.records))
        status = proof.verdict(self._keyword, self._version.wrapper).status
        return (status, proof.cut_off, ours) == (verdict.status, verdict.results.cut_off, theirs)

    def _identity(self, proof: Proof) -> Identity:
        return Identity(self._version.wrapper.fields, single=proof.single, noise=self._history.noise)

    def _proof_of(self, verdict: Verdict, resources: tuple[Resource, ...] | None) -> Proof:
        return Proof.of(verdict, self._version.wrapper, self._basis, resources or ())

    def _last_check(self) -> int | None:
        return self._workspace.log.search(self._reader.name, self._keyword).check_id

    def _bar(self, time: timedelta) -> None:
        self.may_be_earned = False
        self._save(kind=None, proof=None, misses=0, barred_until=stamp(now() + time))

    def _save(self, **values: object) -> None:
        with suppress(sqlite3.Error):  # then its check_id is out of date, and the next check uses the browser
            self._workspace.shortcuts.set(self._reader.name, self._keyword, **values)


def _of_kind(kind: str, resources: tuple[Resource, ...]) -> list[Resource]:
    return [each for each in resources if each.kind == kind]


def _is_recent(moment: str | None) -> bool:
    return moment is not None and stamp(now() - timedelta(days=1)) < moment <= stamp()
