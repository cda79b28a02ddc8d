"""From a page and a site's wrapper to a verdict: extract, verify and, where that fails, look for a repair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from monitor.extract.notices import no_results_notices, says_no_results, says_not_found, wall
from monitor.extract.page import Element, Page
from monitor.extract.records import Extraction, Record, extract, select
from monitor.extract.suggestions import is_suggestion
from monitor.extract.wrapper import Layout, Wrapper
from monitor.induce.model import Weights
from monitor.induce.repair import Candidate, repair
from monitor.signature.layout import Signature, signature_for
from monitor.signature.observation import Observation, is_vacant
from monitor.signature.wrong_values import has_new_side_prices
from monitor.verify.problems import Problem, Weight, are_strangers, verify, without_dividers, worst

Finding = Literal["ok", "degraded", "empty", "blocked", "broken"]
FEW_LINKS = 8
# The confidence at which a second opinion overrules output that was only in doubt: to add values, or to replace them.
OVERRULES = {Weight.LOSS: 0.75, Weight.FAULT: 0.93}
LAST_FEW = 2  # records that may leave a list together without the page saying that it is empty


@dataclass(frozen=True)
class Situation:
    """All that is known of a site when one of its pages is judged."""

    wrapper: Wrapper
    signatures: Sequence[Signature]
    threshold: float
    locale: str | None = None
    last_count: int | None = None  # records in this search's last published check
    weights: Weights | None = None


@dataclass(frozen=True)
class Verdict:
    """What one layout makes of one page."""

    finding: Finding
    layout: Layout
    records: list[Record] = field(default_factory=list)  # as extracted; publishable only if it is sound
    problems: list[Problem] = field(default_factory=list)
    signature: Signature | None = None  # refreshed by this page, if that was healthy and had anything to teach
    single: bool = False

    @property
    def sound(self) -> bool:
        return self.finding in ("ok", "degraded")


@dataclass(frozen=True)
class Proposal:
    candidate: Candidate
    verdict: Verdict  # the candidate's, on the same page


def verdict_on(page: Page, situation: Situation) -> Verdict:
    """Without a look for anything better."""
    trial = _best_trial(page, situation)
    return trial.recordless() or trial.verdict(trial.problems)


def judge(page: Page, situation: Situation) -> tuple[Verdict, Proposal | None]:
    """The verdict on the wrapper as it stands, and the best repair if it needs one."""
    trial = _best_trial(page, situation)
    if not trial.problems or trial.signature is None:
        return trial.recordless() or trial.verdict(trial.problems), None
    if verdict := trial.recordless():
        # A redesigned page may carry an unused "no results" text, or the old list's empty shell, beside its records.
        hides_records = (
            trial.lacks_records()
            and not trial.signature.single
            and trial.candidate
            and trial.candidate.confidence > 0.5
        )
        if not hides_records or (situation.wrapper.empty and verdict.finding == "empty"):
            return verdict, None
    return trial.second_opinion()


def _best_trial(page: Page, situation: Situation) -> "_Trial":
    trials = []
    for layout in situation.wrapper.layouts:
        trials.append(trial := _Trial(page, layout, situation))
        if worst(trial.problems) <= Weight.HUNCH:
            break
    return min(trials, key=_Trial.badness)


class _Trial:
    def __init__(self, page: Page, layout: Layout, situation: Situation) -> None:
        self.page, self.layout, self.situation = page, layout, situation
        self.signature = signature_for(layout, situation.signatures)
        self.seen = Observation(without_dividers(extract(layout, page), self.signature))
        # A layout that has never verified is held to its siblings' values, lest it pass only for being unknown.
        unproven = self.signature is None and len(situation.wrapper.layouts) > 1
        self.problems = verify(self.seen, self.signature, situation.signatures if unproven else ())

    def badness(self) -> tuple[int, ...]:
        losses = sum(problem.weight is Weight.LOSS for problem in self.problems)
        weight = max(worst(self.problems), Weight.HUNCH)
        return weight, self.signature is None, not self.seen.extraction.rows, losses * (weight < Weight.FAULT)

    def verdict(self, problems: list[Problem]) -> Verdict:
        verdict = _verdict(self.seen, problems, self.signature, self.situation.locale)
        healthy = verdict.sound and all(self.layout.fields[name].lost for name in _lost(problems))
        if not healthy:
            return replace(verdict, signature=None)
        signature = self.seen.signature(self.signature) if problems else self.seen.lesson_for(self.signature)
        return replace(verdict, signature=signature, single=signature.single if signature else verdict.single)

    def recordless(self) -> Verdict | None:
        """Empty, blocked or gone, if the page shows it to be."""
        root, marker = self.page.root, self.situation.wrapper.empty
        if marker and select(marker, root):
            return Verdict("empty", self.layout)
        is_item_page = self.layout.record.xpath == "/html" or bool(self.signature and self.signature.single)
        if is_item_page and worst(self.problems) >= Weight.LOSS and says_not_found(root):
            return self._without_records("broken", "The page says that the item is not found.")
        if not self.lacks_records():
            return None if is_item_page or marker else self._only_suggestions()
        obstacle = wall(root)
        # A page with many links may be an empty one under a banner.
        if not (is_item_page or self.page.status >= 400 or (obstacle and len(root.findall(".//a")) < FEW_LINKS)):
            if not marker and (notice := self._notice()):
                return self._without_records("empty", notice)
            if (self.situation.last_count or 0) <= LAST_FEW and self.signature and is_vacant(root, self.signature):
                return self._without_records("empty", "The list is in its place, and empty.")
        return self._without_records("blocked", f"The page is {obstacle}.") if obstacle else None

    def lacks_records(self) -> bool:
        """One row with little in it is a message, not a record."""
        rows = list(self.seen.extraction.rows.values())
        if len(rows) != 1:
            return not rows
        if any(says_no_results(cell.text) for cell in rows[0].values()) and not any(
            cell.attribute for cell in rows[0].values()
        ):
            return True
        return worst(self.problems) == Weight.FAULT if self.signature else len(rows[0]) <= len(self.layout.fields) / 2

    def _only_suggestions(self) -> Verdict | None:
        """Some sites follow "no results" with other things, marked up as results are."""
        first = self.seen.extraction.elements[0]
        strange = are_strangers(self.seen, self.signature) if self.signature else is_suggestion(first)
        notice = self._notice(above=first) if strange else None
        return self._without_records("empty", notice) if notice else None

    def _notice(self, above: Element | None = None) -> str | None:
        familiar = {notice for each in self.situation.signatures for notice in each.notices}
        notices = (text for key, text in no_results_notices(self.page.root, above).items() if key not in familiar)
        return next((f"The page says “{text[:120].rstrip('.')}”." for text in notices), None)

    def _without_records(self, finding: Finding, why: str) -> Verdict:
        return Verdict(
            finding, self.layout, problems=[Problem(Weight.DOUBT if finding == "empty" else Weight.FAULT, why)]
        )

    @cached_property
    def candidate(self) -> Candidate | None:
        assert self.signature
        faulty = [problem.field for problem in self.problems if problem.weight is Weight.FAULT]
        suspects = None if faulty else {problem.field for problem in self.problems}
        threshold, weights = self.situation.threshold, self.situation.weights
        return repair(self.page, self.layout, self.signature, threshold, faulty, suspects, weights)

    def second_opinion(self) -> tuple[Verdict, Proposal | None]:
        problems, candidate = self.problems, self.candidate
        if candidate is None:
            return self.verdict(problems), None
        old, new = self.seen.extraction, extract(candidate.layout, self.page)
        if worst(problems) < Weight.FAULT:
            if not _reads_more(new, old):
                return self.verdict(problems), None
            weight = Weight.FAULT if _reads_more(old, new) or len(new.rows) > len(old.rows) else Weight.LOSS
            if candidate.confidence >= max(self.situation.threshold, OVERRULES[weight]):  # so the doubts were right
                problems = [_confirmed(problem, weight, old) for problem in problems]
        return self.verdict(problems), self._proposal(candidate, new)

    def _proposal(self, candidate: Candidate, extraction: Extraction) -> Proposal | None:
        assert self.signature
        layout, was = candidate.layout, self.signature.fields
        lost = [name for name, field in layout.fields.items() if field.lost]
        verdict, seen = fresh_verdict(extraction, self.signature, self.situation.locale)
        usual = [name for name, each in was.items() if each.profile.fill > 0.5 and not each.selector.lost]
        if layout.model_dump() == self.layout.model_dump():
            candidate = _for_a_person(candidate, "The selectors stay; accepting says that their new values are right.")
        elif sum(name in lost for name in usual) > len(usual) / 2:
            if candidate.list_chance < 0.5:
                return None
            candidate = _for_a_person(candidate, "Most of the fields were not found again.")
        elif not verdict.sound or any(has_new_side_prices(seen, name, each) for name, each in was.items()):
            candidate = _for_a_person(candidate, "Its own output does not verify.")
        return Proposal(candidate, verdict)


def fresh_verdict(extraction: Extraction, old: Signature, locale: str | None) -> tuple[Verdict, Observation]:
    """On a new layout's output, which gives it its first signature."""
    layout = extraction.layout
    # A lost field keeps its signature, by which it is known when it returns.
    lost = {
        name: replace(old.fields[name], selector=field)
        for name, field in layout.fields.items()
        if field.lost and name in old.fields
    }
    seen = Observation(without_dividers(extraction, old))
    signature = seen.signature(Signature(layout.record.expression, lost))
    return _verdict(seen, verify(seen, signature), signature, locale), seen


def _verdict(seen: Observation, problems: list[Problem], signature: Signature | None, locale: str | None) -> Verdict:
    weight = worst(problems)
    finding: Finding = "broken" if weight == Weight.FAULT else "degraded" if weight == Weight.LOSS else "ok"
    records = seen.extraction.records(locale, _lost(problems))
    return Verdict(finding, seen.extraction.layout, records, problems, signature, bool(signature and signature.single))


def _lost(problems: list[Problem]) -> list[str]:
    return [problem.field for problem in problems if problem.weight is Weight.LOSS and problem.field]


def _for_a_person(candidate: Candidate, objection: str) -> Candidate:
    return replace(candidate, confidence=0.0, objection=objection)


def _reads_more(a: Extraction, b: Extraction) -> bool:
    """Whether, in any field, a has enough values that b lacks to be worth a change of selectors."""
    for name in a.layout.fields:
        ours = Counter(a.texts(name))
        chance = 0 if a.layout.fields[name].type == "price" else max(0.1 * ours.total(), len(a.rows) > 4)
        if (ours - Counter(b.texts(name))).total() > chance:
            return True
    return False


def _confirmed(problem: Problem, weight: Weight, old: Extraction) -> Problem:
    """Only a field with no values at all can be published as lost."""
    if weight is Weight.LOSS and (problem.field is None or old.texts(problem.field)):
        return problem if problem.field is None else replace(problem, weight=Weight.FAULT)
    return replace(problem, weight=max(weight, problem.weight))
