"""One search's way from its pages to a verdict, or to the wish for another fetch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from monitor.changes.identity import Identity
from monitor.extract.notices import LOGIN_WALL, wall
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Layout, Wrapper
from monitor.signature.layout import signatures_for
from monitor.verify.control_changes import ControlChange, control_change
from monitor.verify.doubts import doubts, has_settled, is_replaced
from monitor.verify.explanation import PUBLISHED, STATUSES, Explanation
from monitor.verify.inputs import NEXT_PAGE, Fetched, History, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.page_kinds import is_redirected
from monitor.verify.remarks import advice_on, remarks_on
from monitor.verify.repairs import with_layout
from monitor.verify.results import Results, results_of
from monitor.verify.signals import Kind
from monitor.verify.verdict import Attempt, Verdict, failure
from monitor.verify.weighing import Weighing, weigh


@dataclass(frozen=True)
class Search:
    keyword: str
    fetched: Fetched
    history: History = field(default_factory=History)
    refetch: "Refetch | None" = None  # that this fetch answers


@dataclass(frozen=True)
class Refetch:
    """A search whose pages are needed once more."""

    search: Search
    layouts: Sequence[Layout]  # whose records to wait for
    controls: Sequence[ControlChange] = ()  # to use on trial
    outline: str | None = None  # what its screenshot is to mark, if one is wanted
    weighing: Weighing | None = None  # of its first fetch, if that is to be confirmed
    wrapper: Wrapper | None = None  # that the weighing was made with


def memory_after(memory: Memory, attempt: Attempt | None, best: Explanation) -> Memory:
    if attempt and attempt.wrapper and attempt.outcome == "applied":
        memory = replace(memory, wrapper=attempt.wrapper)
    if best.signature:
        return replace(memory, signatures=signatures_for(memory.wrapper, [best.signature, *memory.signatures]))
    return memory


class SearchDecision:
    def __init__(self, search: Search, memory: Memory, rival: Explanation | None) -> None:
        """The rival is what the run's other searches say against this one's page."""
        self._search = search
        self._fetched = search.fetched
        self._history = search.history
        self._memory = memory
        self._rival = rival
        self._trials = search.refetch.controls if search.refetch else ()

    def conclusion(self) -> Verdict | Refetch:
        search, fetched, memory = self._search, self._fetched, self._memory
        if not fetched.pages:
            return failure(search.keyword, fetched.stuck, fetched.is_refused)
        change = control_change(fetched, self._trials, memory)
        if change and not change.objection:
            return Refetch(search, memory.wrapper.layouts, [*self._trials, change])
        if fetched.stuck:
            return self._stuck(change)
        weighing = self._weighing()
        if not self._needs_second_look(weighing):
            return self._verdict(weighing, change)
        layouts = memory.wrapper.layouts
        if weighing.repair and weighing.repair.layout:
            layouts = [weighing.repair.layout, *layouts]
        outline = layouts[0].record.expression if weighing.repair or weighing.present.records else ""
        return Refetch(search, layouts, self._trials, outline, weighing, memory.wrapper)

    def _stuck(self, change: ControlChange | None) -> Verdict:
        """A step has failed."""
        fetched = self._fetched
        remarks = [f"{fetched.stuck[:1].upper()}{fetched.stuck[1:]}."]
        obstacle = wall(fetched.pages[0])
        kind: Kind = "unknown" if change or (fetched.missing and self._history.has_worked) else "outage"
        if fetched.is_refused and not change:
            kind = "wall"
        elif obstacle and not change and not (obstacle == LOGIN_WALL and self._memory.has_login):
            kind = "wall"
            remarks.append(f"The page is {obstacle}.")
        best = Explanation.stated(kind, " ".join(remarks))
        attempt = self._attempt([], None, [*self._trials, change]) if change else self._attempt(best.problems, None, [])
        return Verdict(self._search.keyword, best, remarks=[*remarks, *attempt.remarks], attempt=attempt)

    def _weighing(self) -> Weighing:
        """A repair has to fit both of two fetches. If the wrapper reads the second, the first was a glitch."""
        fetched, history, memory = self._fetched, self._history, self._memory
        earlier = self._search.refetch
        if not (earlier and earlier.weighing):
            return weigh(fetched, history, memory)
        first = earlier.search.fetched.pages[0]
        if first == fetched.pages[0] and earlier.wrapper == memory.wrapper and not memory.objection:
            return earlier.weighing
        weighing = weigh(fetched, history, memory)
        if weighing.best.kind == "repair" and memory.repair != "accept":
            repaired = memory_after(memory, self._attempt([], weighing, []), weighing.best)
            if weigh(Fetched([first]), History(), repaired, is_first=False).best.kind != "records":
                return weigh(fetched, history, replace(memory, objection="it does not fit both of two fetches"))
        return weighing

    def _needs_second_look(self, weighing: Weighing) -> bool:
        earlier = self._search.refetch
        if not self._memory.can_refetch or (earlier and earlier.weighing):
            return False
        is_trouble = weighing.best.kind in ("wall", "unknown") or bool(weighing.best.lost)
        return weighing.best.kind == "repair" or (is_trouble and not self._history.is_troubled)

    def _verdict(self, weighing: Weighing, change: ControlChange | None) -> Verdict:
        keyword, fetched, best = self._search.keyword, self._fetched, weighing.best
        if STATUSES[best.kind] not in PUBLISHED:
            attempt = None if best.kind == "outage" else self._attempt(best.problems, weighing, self._trials)
            has_failed = best.kind == "unknown" and fetched.failures > self._history.failures
            remarks = ["A request that the page made failed or did not end."] if has_failed else []
            return Verdict(keyword, best, remarks=[*best.problems[:3], *remarks], attempt=attempt)
        if change and change.repair.confidence >= self._memory.threshold:
            fetched = replace(fetched, gap=f"the next link {change.repair.problem}")
        memory = memory_after(self._memory, self._attempt([], weighing, []) if best.candidate else None, best)
        identity = Identity((best.layout or memory.wrapper).fields, memory.key, best.is_single, self._history.noise)
        results = results_of(best, fetched, self._history, memory, identity)
        if unwanted := memory.wrapper.leave_out:
            wanted = [each for each in results.records if each.raw.get(identity.title_field) not in unwanted]
            results = replace(results, records=wanted)
        return self._doubted(weighing, results, identity) or self._published(weighing, results, change)

    def _doubted(self, weighing: Weighing, results: Results, identity: Identity) -> Verdict | None:
        keyword, history, memory, best = self._search.keyword, self._history, self._memory, weighing.best
        steps = [each for each in self._new_trials if each.missing.name != NEXT_PAGE]
        # Any other field or form could also lead to "no results", or to records. If that may be so, a person decides.
        if steps and (best.kind == "empty" or is_replaced(results.records, history, identity)):
            doubted = Explanation.stated("unknown", "A step's control has changed.")
            proposal = self._attempt([], None, [replace(each, objection="it led to no known record") for each in steps])
            return Verdict(keyword, doubted, remarks=[*doubted.problems, *proposal.remarks], attempt=proposal)
        if memory.trusts or history.count is None:
            return None
        rivals = [
            *doubts(best, results.records, self._fetched, history, identity, memory.is_answering),
            *filter(None, [self._rival]),
        ]
        winner = max(rivals, key=lambda each: not has_settled(each.signals[0].name, history), default=None)
        if winner is None or has_settled(doubt := winner.signals[0].name, history):
            return None
        remarks = [*winner.problems, advice_on(doubt, memory.site)]
        attempt = self._attempt([" ".join(remarks)], Weighing(winner, best), []) if winner.kind == "unknown" else None
        return Verdict(keyword, winner, remarks=remarks, attempt=attempt, doubt=doubt, withheld=results.records)

    def _published(self, weighing: Weighing, results: Results, change: ControlChange | None) -> Verdict:
        best, fetched = weighing.best, self._fetched
        # A control is known to be the right one once it has led to sound records, and a next-page link to another page.
        has_turned = results.page_size is not None and not results.gap
        proven = [each for each in self._new_trials if each.missing.name != NEXT_PAGE or has_turned]
        attempt = None
        if best.candidate or proven:
            problems = Explanation("unknown", weighing.present.signals).problems if best.candidate else []
            attempt = self._attempt(problems, weighing if best.candidate else None, proven)
        elif best.lost:
            attempt = self._attempt(best.problems, weighing, [])
        elif change and results.gap:  # nothing is wrong with a last page
            attempt = self._attempt([], None, [change])
        told = best.problems or (attempt.problems if attempt and best.candidate else [])
        remarks = [*told[:3], *remarks_on(best, results, self._memory), *(attempt.remarks if attempt else ())]
        remarks = list(dict.fromkeys(remarks))
        on_trial = {each.missing.key for each in self._trials}
        controls = {key: signature for key, signature in fetched.controls.items() if key not in on_trial}
        controls |= {each.missing.key: signature for each in proven if (signature := each.repair.control.signature)}
        reread = fetched.pages if self._history.is_reread else []
        redirected = is_redirected(fetched) if best.records else self._history.was_redirected
        return Verdict(
            self._search.keyword,
            best,
            results,
            remarks,
            attempt,
            controls,
            results.doubt,
            failures=fetched.failures,
            is_redirected=redirected,
            page_text=plain("".join(text for page in reread for text in page.root.itertext())),
        )

    @property
    def _new_trials(self) -> list[ControlChange]:
        """Another search may have made the same repair meanwhile."""
        in_use = self._memory.wrapper.controls
        return [each for each in self._trials if in_use.get(each.missing.key) != each.repair.control.selector]

    def _attempt(
        self, problems: Sequence[str], weighing: Weighing | None, controls: Sequence[ControlChange]
    ) -> Attempt:
        """Controls on trial are proposed along with a layout, or not at all."""
        repair = weighing.repair if weighing else None
        if weighing and not repair:
            controls = []
        wrapper = self._memory.wrapper
        if repair and repair.layout:
            wrapper = with_layout(wrapper, repair.layout)
        selectors = {each.missing.key: each.repair.control.selector for each in controls}
        objections = [weighing.objection if weighing else "", *(each.objection for each in controls)]
        return Attempt(
            self._fetched.pages[0],
            [*problems, *(each.problem for each in controls)],
            weighing.present if weighing else None,
            wrapper.model_copy(update={"controls": wrapper.controls | selectors}) if repair or controls else None,
            repair,
            controls,
            next(filter(None, objections), ""),
            self._fetched.screenshot,
            self._outdated if repair else (),
        )

    @cached_property
    def _outdated(self) -> list[int]:
        page, archive = self._fetched.pages[0], self._memory.archive
        waiting = (each for each in (archive.waiting if archive else ()) if each.keyword == self._search.keyword)
        readings = {each.id: LayoutReading(page, each.layout, each.signature) for each in waiting}
        return [id for id, reading in readings.items() if reading.is_in_new_trouble]
