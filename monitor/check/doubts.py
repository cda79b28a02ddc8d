"""A page can verify and still not be the search's answer. What the search gave before shows when it is not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.changes.identity import Identity
from monitor.check.outcome import Attempt, Outcome, Status
from monitor.config.site import Site
from monitor.extract.records import Record
from monitor.extract.shapes import plain
from monitor.store.database import Row
from monitor.store.workspace import Workspace
from monitor.verify.judgement import LAST_FEW, Verdict
from monitor.verify.problems import Problem, Weight

_QUERY = re.compile(r"\S*\?\S+=")
MASS_EMPTY = 3  # searches that do not all run dry at once by chance


@dataclass
class Doubts:
    workspace: Workspace
    site: Site
    outcome: Outcome  # one that publishes
    last: Row  # what the search's last published check left behind

    def raise_any(self) -> None:
        outcome = self.outcome
        if self._has_suffered_a_failure():
            withhold(outcome, "failed", "A request that the page made failed or did not end, and known records differ.")
        elif self.are_strangers and _holding(self._known, outcome) >= 0.8 and not _holding(outcome.records, outcome):
            withhold(outcome, "broken", "Every record is another, and none holds the keyword, as nearly all did.")
        elif outcome.complete and (why := self._why_partly_read()):
            outcome.complete, outcome.message = False, f"Partly read: {why}. {_advice(outcome)}"

    @cached_property
    def names(self) -> frozenset[str]:
        return self.workspace.records.names_in_view(self.outcome.site, self.outcome.keyword)

    @cached_property
    def new_names(self) -> frozenset[str]:
        return frozenset(map(self._identity.of, self.outcome.records))

    @cached_property
    def are_strangers(self) -> bool:
        """A keyword's list has been replaced as a whole."""
        if not self.outcome.keyword or min(len(self.names), len(self.outcome.records)) <= LAST_FEW:
            return False
        return not (
            self.names & self.new_names or self._identity.match(self._known, self.outcome.records, respelled=True)
        )

    @cached_property
    def _identity(self) -> Identity:
        assert self.outcome.verdict
        return Identity(self.outcome.verdict.layout.fields, self.site.key, self.outcome.verdict.single)

    @cached_property
    def _known(self) -> list[Record]:
        in_view = self.workspace.records.in_view(self.outcome.site, self.outcome.keyword)
        return [each.record for each in in_view if not each.misses]

    def _has_suffered_a_failure(self) -> bool:
        """Some pages always have a request that fails, and one that changes nothing does no harm."""
        if not (self.outcome.fetched and self.outcome.fetched.failures > self.last["failures"]):
            return False
        return not set(map(self._identity.content, self._known)) <= set(
            map(self._identity.content, self.outcome.records)
        )

    def _why_partly_read(self) -> str:
        """A list does not shrink to exactly a full page by chance."""
        outcome, page_size, count = self.outcome, self.last["page_size"], len(self.outcome.records)
        if (self.last["records"] or 0) - count <= LAST_FEW or not self.site.has_pages:
            return ""
        if outcome.page_size is None and page_size and page_size <= count:
            how = "next_page leads nowhere" if self.site.next_page else "no other follows it"
            return f"the first page is full, but {how} now"
        is_abrupt = outcome.fetched and outcome.fetched.ends_abruptly
        return "the last page is full, and what follows says nothing of an end" if is_abrupt else ""


def doubt_together(held: Sequence[Doubts], ran_dry_before: bool) -> None:
    """For a run's searches that have turned empty, or have had their lists replaced."""
    dry = [each.outcome for each in held if each.outcome.status == "empty"]
    for outcome in dry if ran_dry_before or len(dry) >= MASS_EMPTY else ():
        outcome.ran_dry = True
        withhold(outcome, "broken", "Several searches that had records turned empty at once.")
    alike = defaultdict(list)
    for each in held:
        alike[each.new_names].append(each)
    for names, searches in alike.items():
        for each in searches if names and len({each.names for each in searches}) > 1 else ():
            if each.outcome.publishes:
                withhold(each.outcome, "broken", "Keywords that had different records now all have the same others.")


def withhold(outcome: Outcome, status: Status, why: str) -> None:
    assert outcome.fetched and outcome.verdict
    outcome.status, outcome.message = status, f"{why} {_advice(outcome)}"
    verdict = Verdict("broken", outcome.verdict.layout, outcome.records, [Problem(Weight.FAULT, outcome.message)])
    outcome.attempt = Attempt(outcome.fetched.pages[0], verdict, None) if status == "broken" else None
    outcome.records, outcome.seen_controls = [], []


def _advice(outcome: Outcome) -> str:
    return f"If the results really are so, say so with `recordmon run --site {outcome.site} --trust-empty`."


def _holding(records: Sequence[Record], outcome: Outcome) -> float:
    """The share that have the keyword's words in their text. Links often repeat it whatever they lead to."""
    assert outcome.verdict
    terms, names = outcome.keyword.casefold().split(), outcome.verdict.layout.fields  # not those of items' pages
    texts = (
        plain(" ".join(text for text in map(record.raw.get, names) if text and not _QUERY.match(text)))
        for record in records
    )
    return sum(all(term in text for term in terms) for text in texts) / (len(records) or 1)
