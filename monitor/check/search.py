"""One search's check, from its fetched pages to an outcome. Nothing is stored here."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from monitor.check.outcome import Attempt, Options, Outcome
from monitor.check.pages import Pages
from monitor.config import Site
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.verify import Weight
from monitor.extract.wrapper import Layout, Wrapper
from monitor.induce.judgement import Proposal, Situation, Verdict, judge, verdict_on

Refetch = Callable[[Sequence[Layout], str], Awaitable[Pages]]  # the layouts to wait for, and the XPath to outline


@dataclass
class Search:
    site: Site
    options: Options
    situation: Situation
    undone: Sequence[Wrapper]  # repairs that were rolled back
    troubled: bool  # it has an open incident
    refetch: Refetch

    async def decide(self, outcome: Outcome, fetched: Pages) -> None:
        verdict, proposal = await self._judge(fetched.pages[0])
        applies = proposal is not None and not self._objection(proposal, fetched.pages[0])
        if applies or (verdict.finding not in ("ok", "empty") and not self.troubled):
            first = proposal
            layouts = [*([first.candidate.layout] if first else []), *self.situation.wrapper.layouts]
            outline = layouts[0].record.expression if first or verdict.records else ""
            again = await self.refetch(layouts, outline)
            if again.pages[0] != fetched.pages[0]:
                verdict, proposal = await self._judge(again.pages[0])
            confirmed = await asyncio.to_thread(self._confirms, proposal, fetched.pages[0])
            fetched = again
        else:
            confirmed = True
        page = fetched.pages[0]
        if verdict.finding not in ("ok", "empty"):
            objection = proposal and self._objection(proposal, page)
            objection = objection or ("" if confirmed else "it does not fit both of two fetches")
            outcome.attempt = Attempt(page, verdict, proposal, objection, fetched.screenshot)
        await asyncio.to_thread(self._conclude, outcome, verdict, fetched)

    async def _judge(self, page: Page) -> tuple[Verdict, Proposal | None]:
        verdict, proposal = await asyncio.to_thread(judge, page, self.situation)
        unwanted = verdict.finding == "ok" or (self.site.repair == "off" and not self.options.by_hand)
        return verdict, None if unwanted else proposal

    def _objection(self, proposal: Proposal, page: Page) -> str:
        """Why the proposal is not to be applied, if there is a reason."""
        if self.options.accept:
            return ""
        if proposal.candidate.confidence < self.site.threshold or not proposal.candidate.confidence:
            return "its confidence is below the threshold"
        if self.site.repair == "review":
            return 'the site has repair = "review"'
        proposed = _texts(proposal.candidate.layout, page)
        if any(_texts(wrapper.layouts[0], page) == proposed for wrapper in self.undone):
            return "the same repair was rolled back before"
        return ""

    def _confirms(self, proposal: Proposal | None, other: Page) -> bool:
        return proposal is None or self.options.accept or verdict_on(other, self._after(proposal)).sound

    def _after(self, proposal: Proposal) -> Situation:
        wrapper = self.situation.wrapper.with_layouts([proposal.candidate.layout])
        return replace(self.situation, wrapper=wrapper, signatures=list(filter(None, [proposal.verdict.signature])))

    def _conclude(self, outcome: Outcome, verdict: Verdict, fetched: Pages) -> None:
        attempt, situation = outcome.attempt, self.situation
        outcome.status, outcome.message = verdict.finding, summary(verdict)
        if attempt and attempt.proposal and attempt.outcome == "applied":
            verdict, situation = attempt.proposal.verdict, self._after(attempt.proposal)
            outcome.status = "repaired" if verdict.finding == "ok" else "degraded"
            outcome.message = summary(verdict) or outcome.message
        outcome.verdict = verdict
        if not outcome.publishes:
            return
        outcome.records, gap = list(verdict.records if verdict.sound else []), fetched.gap
        outcome.page_size = len(outcome.records) if len(fetched.pages) > 1 or fetched.cut_off else None
        for number, page in enumerate(fetched.pages[1:], 2):
            later = verdict_on(page, situation)
            if later.finding not in (verdict.finding, "ok", "empty"):
                gap = f"page {number} was left out: {summary(later)}"
                break
            # A record that slides from one page to the next between two fetches is still one record.
            earlier = {tuple(record.raw.values()) for record in outcome.records}
            outcome.records += [record for record in later.records if tuple(record.raw.values()) not in earlier]
        outcome.complete, outcome.cut_off = not gap, fetched.cut_off and not gap
        remarks = [outcome.message, gap and f"Partly read: {gap}.", _unmatched(outcome, verdict), _unread(outcome)]
        outcome.message = " ".join(filter(None, remarks))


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
