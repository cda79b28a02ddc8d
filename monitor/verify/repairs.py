"""A repair as one more explanation of a page, and whether it may be applied."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from monitor.extract.main_price import main_price_field
from monitor.extract.records import LOST, Record, extract
from monitor.extract.suggestions import is_in_margin, is_suggestion
from monitor.extract.wrapper import Layout, Wrapper
from monitor.fields.price import PRICE, Price
from monitor.interpret.repair import Candidate, repair
from monitor.interpret.sources import Sources
from monitor.pages.page import Page
from monitor.signature.layout import Signature
from monitor.verify.doubts import holds_keyword
from monitor.verify.explanation import Explanation
from monitor.verify.gathering import Wanting
from monitor.verify.inputs import History, Memory
from monitor.verify.layout_reading import LayoutReading, first_reading, is_mostly_lost
from monitor.verify.signals import Signal

UNSURE = "its confidence is below the threshold"
REJECTED = "the same repair was rejected before"
MAX_FALLBACKS = 4


def repaired(
    reading: LayoutReading, present: Explanation, history: History, memory: Memory, is_said_empty: bool
) -> Explanation | None:
    """The best other layout, unless the present one is sound and reads all that it does."""
    old = reading.signature
    if old is None:
        return None
    tried = (
        (candidate, first_reading(reading.page, candidate.layout, old, memory.locale))
        for candidate in _candidates(reading, old, present, memory)
    )
    candidate, first = next((each for each in tried if each[1]), (None, None))
    if not (candidate and first):
        return None
    found, new = first
    is_local = present.is_sound and not present.lost and not _differs_widely(found, present)
    lets_go = any(_has_gone(name, candidate, reading.layout, history, memory) for name in present.lost)
    if (present.is_sound and not (lets_go or _reads_more(found, present))) or (
        is_local and len(found.records) <= len(present.records)
    ):
        return None
    if is_mostly_lost(old, _missed(candidate)) and candidate.list_chance < 0.5:
        return None
    if present.is_sound:  # a list that is nearly the present one does not speak for a change
        candidate = replace(candidate, confidence=min(candidate.confidence, candidate.list_chance))
    flaw = _flaw(candidate, found, reading, old)
    if (is_said_empty or history.count == 0) and _may_be_a_side_box(new, found.records, old, candidate):
        flaw = "The search seems to have no results, and these may be a box beside them."
    if flaw:
        candidate = replace(candidate, confidence=0.0, objection=flaw)
    signals = [signal for signal in found.signals if signal.name == "lost field"]
    if present.is_sound and len(found.records) <= len(present.records) and not _reads_more(present, found):
        signals.append(Signal("only adds values"))
    if is_local:
        signals.append(Signal("few records differ"))
    return replace(found, kind="repair", signals=signals, candidate=candidate, is_single=old.single)


def _candidates(reading: LayoutReading, old: Signature, present: Explanation, memory: Memory) -> Iterator[Candidate]:
    """For the page in its company and then, in case that has another layout, for the page alone.

    A mere hunch gets a quick look. Real trouble gets all the evidence that there is.
    """
    faulty = tuple(dict.fromkeys(signal.field for signal in present.signals if signal.is_grave))
    suspects = None if faulty else frozenset(signal.field for signal in present.signals)
    page, layout = reading.page, reading.layout
    company, sources = [page], Sources()
    if reading.is_in_new_trouble:
        if (archive := memory.archive) is None:
            raise Wanting
        if not old.single:
            company = memory.company.of(
                page, archive.proposed, lambda each: LayoutReading(each, layout, old).is_in_new_trouble
            )
        items = memory.probes.items if memory.probes else {}
        sources = Sources((), archive.healthy.get(layout.record.expression), items, archive.titles)
    for first, *beside in [company, [page]] if len(company) > 1 else [company]:
        made, key = memory.company.repairs, (layout.model_dump_json(), id(first), *map(id, beside), faulty, suspects)
        if key not in made:
            evidence = replace(sources, beside=beside)
            made[key] = repair(
                first, layout, old, memory.threshold, faulty, suspects, memory.models, memory.refused, evidence
            )
        yield from filter(None, [made[key]])


def _has_gone(name: str, candidate: Candidate, layout: Layout, history: History, memory: Memory) -> bool:
    """Where no selector has to change. In the old design it has to be missed twice, and on all of the run's pages."""
    if not candidate.layout.fields[name].gone or any(
        extract(layout, each).texts(name) for each in memory.company.pages
    ):
        return False
    was_missed = bool(history.known) and all(each.notes.get(name) == LOST for each in history.known)
    return candidate.is_restyled or (was_missed and not memory.reads_items)


def _missed(candidate: Candidate) -> set[str]:
    """Where the records are known ones, it is no fault of a repair that they now show less."""
    lost = {name: field for name, field in candidate.layout.fields.items() if field.lost and not field.optional}
    return {name for name, field in lost.items() if not (field.gone and candidate.known_share > 0.5)}


def _flaw(candidate: Candidate, found: Explanation, present: LayoutReading, old: Signature) -> str:
    if candidate.layout.model_dump() == present.layout.model_dump():
        return "The selectors stay; accepting says that their new values are right."
    if is_mostly_lost(old, _missed(candidate)):
        return "Most of the fields were not found again."
    if not found.is_sound:
        return "Its own output does not verify."
    if name := next(_other_amounts(found, present.layout, old, candidate), None):
        return f"Its {name} seems to be another amount than before."
    return ""


def _other_amounts(found: Explanation, before: Layout, old: Signature, candidate: Candidate) -> Iterator[str]:
    """A former price is not below the price, and a lost one does not return to known records with all new values."""
    main = main_price_field(candidate.layout) or ""
    for name, was in old.fields.items():
        amounts = [(each.values.get(name), each.values.get(main)) for each in found.records]
        pairs = [(own, price) for own, price in amounts if isinstance(own, int | float)]
        if not was.selector.is_a(Price) or len(pairs) < 2:
            continue
        lower = sum(isinstance(price, int | float) and own < price for own, price in pairs)
        earlier = {PRICE.value_of(text) for text in was.known} - {None}
        is_unknown = bool(earlier) and candidate.known_share > 0.5 and earlier.isdisjoint(own for own, _ in pairs)
        if (was.profile["struck"] > 0.5 and lower > len(pairs) / 2) or (before.fields[name].lost and is_unknown):
            yield name


def _may_be_a_side_box(new: LayoutReading, records: Sequence[Record], old: Signature, candidate: Candidate) -> bool:
    """Unless they are known records or hold the keyword, and stand in the page's main part."""
    first = new.seen.sample[0]
    if not old.aside and (is_in_margin(first) or is_suggestion(first, new.lexicon)):
        return True
    return not candidate.known_share and not any(holds_keyword(record, new.page.keyword) for record in records)


def _reads_more(a: Explanation, b: Explanation) -> bool:
    """Whether, in any field, a has enough values that b lacks to be worth a change of selectors."""
    assert a.layout
    for name, field in a.layout.fields.items():
        ours, theirs = (Counter(r.values[name] for r in each.records if not r.is_ad) for each in (a, b))
        del ours[None]
        by_chance = 0 if field.is_a(Price) else max(0.1 * ours.total(), len(a.records) > 4)
        if (ours - theirs).total() > by_chance:
            return True
    return False


def _differs_widely(repair: Explanation, present: Explanation) -> bool:
    """A change of layout concerns several records at once, or all of a few in new markup."""
    read = Counter(tuple(record.values.items()) for record in present.records)
    other = Counter(tuple(record.values.items()) for record in repair.records) - read
    is_all_anew = other.total() >= len(present.records) and any("markup" in signal.name for signal in present.signals)
    return present.is_single or is_all_anew or other.total() > max(2, len(present.records) / 5)


def objection_to(confidence: float, is_like_any: Callable[[Sequence[Wrapper]], bool], memory: Memory) -> str:
    """Why a repair, of a layout or of a control, is not to be applied."""
    if memory.objection or memory.repair == "accept":
        return memory.objection
    if is_like_any(memory.rejected):
        return REJECTED
    if confidence < memory.threshold or not confidence:
        return UNSURE
    if memory.repair != "auto":
        return "the site's repairs are to be reviewed"
    return "the same repair was rolled back before" if is_like_any(memory.rolled_back) else ""


def objection_to_layout(repair: Explanation, page: Page, memory: Memory) -> str:
    """Two repairs are alike if they read the same, however their selectors are spelled."""

    def texts(layout: Layout) -> list[dict[str, str]]:
        extraction = extract(layout, page)
        rows = (row for record, row in extraction.rows.items() if record not in extraction.ads)
        return [{name: cell.text for name, cell in row.items()} for row in rows]

    assert repair.candidate
    new = repair.candidate.layout
    return objection_to(
        repair.candidate.confidence, lambda others: any(texts(each.layouts[0]) == texts(new) for each in others), memory
    )


def with_layout(wrapper: Wrapper, new: Layout) -> Wrapper:
    """The repaired layout first. The one it replaces stays behind it, for other keywords and for the site's return."""

    def is_outdone(layout: Layout) -> bool:
        """One that only lacked a field which has now returned is of no further use."""
        lacking = {name for name, field in layout.fields.items() if field.lost}
        has_returned = bool(lacking) and not any(new.fields[name].lost for name in lacking)
        return layout.record.plain() == new.record.plain() and (has_returned or layout.model_dump() == new.model_dump())

    kept = [layout for layout in wrapper.layouts if not is_outdone(layout)]
    return wrapper.with_layouts([new, *kept[:MAX_FALLBACKS]])
