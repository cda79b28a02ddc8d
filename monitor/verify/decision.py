"""`decide`: from a run's pages and the site's memory to a verdict on each search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from monitor.changes.identity import Identity
from monitor.errors import PageError
from monitor.verify.company import Company
from monitor.verify.doubts import doubts_together
from monitor.verify.explanation import Explanation
from monitor.verify.gathering import Wanting
from monitor.verify.inputs import Memory
from monitor.verify.search import Refetch, Search, SearchDecision, memory_after
from monitor.verify.verdict import Verdict, failure


@dataclass(frozen=True)
class Decision:
    """There are no verdicts until nothing is to be fetched again or gathered."""

    verdicts: Sequence[Verdict] = ()  # in the order in which to commit them
    refetches: Sequence[Refetch] = ()
    wanting: Wanting | None = None

    @property
    def is_made(self) -> bool:
        return not (self.refetches or self.wanting)


def decide(searches: Sequence[Search], memory: Memory) -> Decision:
    # Those with records come first, because they are the best evidence for a repair.
    searches = sorted(searches, key=lambda search: not search.history.known)
    in_turn = zip_longest(*(search.fetched.pages for search in searches if not search.fetched.stuck))
    company = Company([page for pages in in_turn for page in pages if page])
    try:
        return _together(searches, replace(memory, company=company))
    except Wanting as wanting:
        return Decision(wanting=wanting.with_traceback(None))


def _together(searches: Sequence[Search], memory: Memory) -> Decision:
    decision = _in_turn(searches, memory, {})
    if leader := _late_repair(decision.verdicts):
        reordered = sorted(searches, key=lambda search: search.keyword != leader.keyword)
        other = _in_turn(reordered, memory, {})
        if other.refetches or _troubles(other.verdicts) < _troubles(decision.verdicts):
            searches, decision = reordered, other
    memory = replace(memory, is_answering=any(verdict.records for verdict in decision.verdicts))
    rivals = {} if memory.trusts else _rivals(searches, decision.verdicts, memory)
    is_clearer = memory.is_answering and any(
        each.doubt in ("unclear page", "covered list") for each in decision.verdicts
    )
    return _in_turn(searches, memory, rivals) if rivals or is_clearer else decision


def _in_turn(searches: Sequence[Search], memory: Memory, rivals: Mapping[str, Explanation]) -> Decision:
    """Each search has the benefit of what those before it have repaired and learned."""
    verdicts = []
    refetches = []
    for search in searches:
        try:
            found = SearchDecision(search, memory, rivals.get(search.keyword)).conclusion()
        except PageError as error:
            found = failure(search.keyword, str(error))
        if isinstance(found, Verdict):
            verdicts.append(found)
            memory = memory_after(memory, found.attempt, found.best)
            continue
        refetches.append(found)
        if found.weighing and found.weighing.best.kind == "repair":
            break  # its repair may serve the others too
    return Decision(refetches=refetches) if refetches else Decision(_with_last_lessons(verdicts))


def _with_last_lessons(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """A signature holds all that was learned before it, so only a layout's last needs to be stored."""
    if any(verdict.attempt for verdict in verdicts):
        return list(verdicts)
    last = {each.best.signature.record: each for each in verdicts if each.best.signature}
    kept = set(map(id, last.values()))
    return [each if id(each) in kept else replace(each, best=replace(each.best, signature=None)) for each in verdicts]


def _late_repair(verdicts: Sequence[Verdict]) -> Verdict | None:
    """One that came too late for searches which it might have served."""
    repairs = [place for place, verdict in enumerate(verdicts) if verdict.best.kind == "repair"]
    return verdicts[repairs[-1]] if repairs and _troubles(verdicts[: repairs[-1]]) else None


def _troubles(verdicts: Sequence[Verdict]) -> int:
    return sum({"broken": 2, "degraded": 1}.get(verdict.status, 0) for verdict in verdicts)


def _rivals(searches: Sequence[Search], verdicts: Sequence[Verdict], memory: Memory) -> dict[str, Explanation]:
    compared = {
        search.keyword: (search.history, verdict.records or verdict.withheld)
        for search, verdict in zip(searches, verdicts)
        if (verdict.publishes or verdict.withheld)
        and search.history.count is not None
        and verdict.best.kind != "repair"
    }
    identity = Identity(memory.wrapper.fields, memory.key)
    return doubts_together(compared, identity, memory.is_answering)
