"""`decide`: from a run's pages and the site's memory to a verdict on each search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from monitor.changes.identity import Identity
from monitor.errors import PageError
from monitor.verify.explanation import Explanation
from monitor.verify.history import doubts_together
from monitor.verify.inputs import Memory
from monitor.verify.search import Check, Refetch, Search, memory_after
from monitor.verify.verdict import Verdict, failure


@dataclass(frozen=True)
class Decision:
    """There are no verdicts until nothing is to be fetched again."""

    verdicts: Sequence[Verdict] = ()  # in the order in which to commit them
    refetches: Sequence[Refetch] = ()


def decide(searches: Sequence[Search], memory: Memory) -> Decision:
    # Those with records come first, because they are the best evidence for a repair.
    searches = sorted(searches, key=lambda search: not search.history.known)
    decision = _in_turn(searches, memory, {})
    rivals = {} if memory.trusts else _rivals(searches, decision.verdicts, memory)
    return _in_turn(searches, memory, rivals) if rivals else decision


def _in_turn(searches: Sequence[Search], memory: Memory, rivals: Mapping[str, Explanation]) -> Decision:
    """Each search has the benefit of what those before it have repaired and learned."""
    verdicts = []
    refetches = []
    for search in searches:
        try:
            found = Check(search, memory, rivals.get(search.keyword)).conclusion()
        except PageError as error:
            found = failure(search.keyword, str(error))
        if isinstance(found, Verdict):
            verdicts.append(found)
            memory = memory_after(memory, found.attempt, found.best)
            continue
        refetches.append(found)
        if found.ranking and found.ranking.best.kind == "repair":
            break  # its repair may serve the others too
    return Decision(refetches=refetches) if refetches else Decision(verdicts)


def _rivals(searches: Sequence[Search], verdicts: Sequence[Verdict], memory: Memory) -> dict[str, Explanation]:
    compared = {
        search.keyword: (search.history, verdict.records)
        for search, verdict in zip(searches, verdicts)
        if verdict.publishes and search.history.count is not None and verdict.best.kind != "repair"
    }
    identity = Identity(memory.wrapper.fields, memory.key)
    return doubts_together(compared, identity, any(verdict.records for verdict in verdicts))
