"""One search's check, from its fetched pages to an outcome. Nothing is stored here."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from monitor import sandbox
from monitor.changes.identity import Identity
from monitor.check.outcome import IN_REVIEW, Attempt, Options, Outcome
from monitor.config.site import Site
from monitor.errors import PageError
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.wrapper import Layout, Wrapper
from monitor.fetch.job import Fetched
from monitor.fetch.page_queries import declares_next
from monitor.induce.control_repair import UNDONE, UNSURE
from monitor.verify.judgement import Proposal, Situation, Verdict, judge, verdict_on
from monitor.verify.problems import Weight

Refetch = Callable[[Sequence[Layout], str], Awaitable[Fetched]]  # the layouts to wait for, and the XPath to outline


@dataclass(frozen=True)
class Assessment:
    """Of a search's first page."""

    verdict: Verdict
    proposal: Proposal | None = None
    was_undone: bool = False  # the proposal reads what a repair did that was rolled back
    declares_next: bool = False


def assess(page: Page, situation: Situation, undone: Sequence[Wrapper] | None) -> Assessment:
    """Without `undone`, no repair is looked for."""
    verdict, proposal = (verdict_on(page, situation), None) if undone is None else judge(page, situation)
    if verdict.finding == "ok" or proposal is None:
        return Assessment(verdict, declares_next=declares_next(page))
    proposed = _texts(proposal.candidate.layout, page)
    was_undone = any(_texts(wrapper.layouts[0], page) == proposed for wrapper in undone or ())
    return Assessment(verdict, proposal, was_undone, declares_next(page))


@dataclass
class Search:
    site: Site
    options: Options
    situation: Situation
    undone: Sequence[Wrapper]  # repairs that were rolled back
    troubled: bool  # it has an open incident
    refetch: Refetch

    async def decide(self, outcome: Outcome, fetched: Fetched) -> None:
        found, confirmed = await self._assess(fetched.pages[0]), True
        applies = found.proposal is not None and not self._objection(found)
        if applies or (found.verdict.finding not in ("ok", "empty") and not self.troubled):
            layouts = [*([found.proposal.candidate.layout] if found.proposal else []), *self.situation.wrapper.layouts]
            outline = layouts[0].record.expression if found.proposal or found.verdict.records else ""
            again = await self.refetch(layouts, outline)
            if again.stuck:
                raise PageError(again.stuck)
            if again.pages[0] != fetched.pages[0]:
                found = await self._assess(again.pages[0])
                confirmed = await self._confirms(found.proposal, fetched.pages[0])
            fetched = again
        if found.verdict.finding not in ("ok", "empty"):
            objection = self._objection(found) or ("" if confirmed else "it does not fit both of two fetches")
            outcome.attempt = Attempt(fetched.pages[0], found.verdict, found.proposal, objection, fetched.screenshot)
        await conclude(outcome, found, fetched, self.situation, self.site)

    async def _assess(self, page: Page) -> Assessment:
        found = await sandbox.run(assess, page, self.situation, self.undone)
        return replace(found, proposal=None) if self.site.repair == "off" and not self.options.by_hand else found

    def _objection(self, found: Assessment) -> str:
        """Why the proposal is not to be applied, if there is a reason."""
        if found.proposal is None or self.options.accept:
            return ""
        confidence = found.proposal.candidate.confidence
        if confidence < self.site.threshold or not confidence:
            return UNSURE
        if self.site.repair == "review":
            return IN_REVIEW
        return UNDONE if found.was_undone else ""

    async def _confirms(self, proposal: Proposal | None, other: Page) -> bool:
        if proposal is None or self.options.accept:
            return True
        return (await sandbox.run(verdict_on, other, _after(self.situation, proposal))).sound


async def conclude(outcome: Outcome, found: Assessment, fetched: Fetched, situation: Situation, site: Site) -> None:
    """Fill in the outcome, with the records of all the pages."""
    attempt, verdict = outcome.attempt, found.verdict
    outcome.status, outcome.message = verdict.finding, summary(verdict)
    if attempt and attempt.proposal and attempt.outcome == "applied":
        verdict, situation = attempt.proposal.verdict, _after(situation, attempt.proposal)
        outcome.status = "repaired" if verdict.finding == "ok" else "degraded"
        outcome.message = summary(verdict) or outcome.message
    outcome.verdict, outcome.fetched = verdict, fetched
    if not outcome.publishes:
        return
    outcome.records, gap = list(verdict.records if verdict.sound else []), fetched.gap
    cut_off = fetched.cut_off or (found.declares_next and bool(outcome.records) and not site.has_pages)
    if fetched.page_size or cut_off:
        outcome.page_size = min(len(outcome.records), fetched.page_size or len(outcome.records))
    content = Identity(verdict.layout.fields).content
    # A record that slides from one page to the next between two fetches is still one record.
    earlier = set(map(content, outcome.records)) if len(fetched.pages) > 1 else set()
    for number, page in enumerate(fetched.pages[1:], 2):
        later = await sandbox.run(verdict_on, page, situation)
        if later.finding not in (verdict.finding, "ok", "empty"):
            gap = f"page {number} was left out: {summary(later)}"
            break
        outcome.records += [record for record in later.records if content(record) not in earlier]
        earlier.update(map(content, later.records))
    outcome.complete, outcome.cut_off = not gap, cut_off and not gap
    remarks = [outcome.message, gap and f"Partly read: {gap}.", _unmatched(outcome, verdict), _unread(outcome)]
    outcome.message = " ".join(filter(None, remarks))


def _after(situation: Situation, proposal: Proposal) -> Situation:
    wrapper = situation.wrapper.with_layouts([proposal.candidate.layout])
    return replace(situation, wrapper=wrapper, signatures=list(filter(None, [proposal.verdict.signature])))


def summary(verdict: Verdict) -> str:
    worth_saying = [p for p in verdict.problems if p.weight > Weight.DOUBT or verdict.finding == "empty"]
    return " ".join(problem.message for problem in worth_saying[:3])


def _unmatched(outcome: Outcome, verdict: Verdict) -> str:
    """Fields that have never had a value, which only a person can tell from sparse ones."""
    fields = verdict.signature.fields.items() if verdict.signature and outcome.records else ()
    return " ".join(
        f"{name} has matched nothing so far."
        for name, was in fields
        if not was.profile.values and not was.selector.lost
    )


def _unread(outcome: Outcome) -> str:
    unread = [(name, text, r.notes[name]) for r in outcome.records for name in r.notes if (text := r.raw[name])]
    counts = Counter(name for name, _, _ in unread)
    examples = {name: f"“{text[:40]}”: {note}" for name, text, note in reversed(unread)}
    return " ".join(f"{name} is null in {n} of the records, as for {examples[name]}." for name, n in counts.items())


def _texts(layout: Layout, page: Page) -> list[dict[str, str]]:
    return [{name: cell.text for name, cell in row.items()} for row in extract(layout, page).rows.values()]
