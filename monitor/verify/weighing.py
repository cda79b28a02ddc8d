"""All the explanations of one page, ranked together."""

from dataclasses import dataclass, replace

from monitor.extract.cells import select
from monitor.extract.notices import says_not_found
from monitor.extract.suggestions import is_suggestion
from monitor.extract.wrapper import title_field
from monitor.pages.page import Page
from monitor.signature.layout import signature_for
from monitor.signature.wrong_values import has_known_records
from monitor.verify import page_kinds
from monitor.verify.doubts import holds_keyword, is_keyword_gone
from monitor.verify.explanation import Explanation
from monitor.verify.gathering import Wanting
from monitor.verify.inputs import GONE, Fetched, History, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.probing import beside_nonsense, probes_for
from monitor.verify.repairs import REJECTED, UNSURE, objection_to_layout, repaired
from monitor.verify.signals import HUNCHES, PRIORS, Signal

_WALL_STATUSES = (401, 403, 429, 503)


@dataclass(frozen=True)
class Weighing:
    best: Explanation  # never a repair that is objected to
    present: Explanation  # what the wrapper as it stands makes of the page
    repair: Explanation | None = None
    objection: str = ""  # to that repair


def weigh(fetched: Fetched, history: History, memory: Memory, is_first: bool = True) -> Weighing:
    """Only a search's first page is repaired from, and learned from."""
    page = fetched.pages[0]
    reading = _best_reading(page, history, memory)
    kinds = list(page_kinds.without_records(reading, memory)) if reading.lacks_records or page.status >= 400 else []
    place = _signals_of_place(reading, kinds, history, memory)
    present = reading.explanation(memory.locale, place)
    if fact := _fact(page, kinds, memory):
        return Weighing(fact, present)
    if reading.is_single or memory.reads_items:
        kinds[:0] = page_kinds.not_the_item(reading, fetched, history)
    else:
        kinds[:0] = page_kinds.one_hit(reading, fetched, history, memory)
    if reading.lacks_records and not kinds:
        kinds += page_kinds.only_surroundings(reading, memory)
    if reading.lacks_records and (memory.wrapper.pending or not history.known):
        kinds += beside_nonsense(fetched, reading.layout, memory)
    if place and place[0].name == "suggestions":
        kinds.append(Explanation("empty", [replace(place[0], name="no-results notice"), Signal("bare page")]))
    best = max([present, *kinds], key=lambda each: each.score)
    to_beat = max(best.score, 0)
    unknown = Explanation("unknown", present.signals)
    if best.score <= 0:
        best = unknown
    repair = None
    if is_first and to_beat < PRIORS["records"] and not (reading.is_single and best.kind in ("wall", "outage")):
        repair = repaired(reading, present, history, memory, is_said_empty=best.kind == "empty")
    may_probe = is_first and (best.kind in ("unknown", "records") or (best.kind == "empty" and memory.wrapper.pending))
    if may_probe and (request := probes_for(reading, repair, history, memory)):
        raise Wanting(request)
    objection = objection_to_layout(repair, page, memory) if repair else ""
    if repair and not objection:
        is_forced = best is unknown or (memory.repair == "accept" and bool(best.lost))
        if repair.score > to_beat or is_forced:
            return Weighing(repair, present, repair)
    elif repair and repair.score > to_beat and not (best is present and objection == UNSURE):
        best = _with_lost_fields(present, repair) if best is present else unknown
    if is_first and best is present and memory.learns:
        best = reading.teaching(present)
    if not objection or objection == REJECTED or memory.repair == "off":
        return Weighing(best, present)
    return Weighing(best, present, repair, objection)


def _with_lost_fields(present: Explanation, repair: Explanation) -> Explanation:
    """While a likelier repair is held back, only what does not contradict it can be published."""
    absent = [name for name in repair.records[0].raw if not any(record.raw[name] for record in present.records)]
    if not absent or not any(signal.name == "only adds values" for signal in repair.signals):
        return Explanation("unknown", present.signals)
    signals = [replace(each, name="lost field") if each.field in absent else each for each in present.signals]
    return replace(present, signals=signals)


def _best_reading(page: Page, history: History, memory: Memory) -> LayoutReading:
    """By the first of the wrapper's layouts that verifies, or else by the one that comes nearest."""
    readings = []
    layouts = memory.wrapper.layouts
    sibling = next(iter(memory.signatures), None) if len(layouts) > 1 else None
    for layout in layouts:
        reading = LayoutReading(page, layout, signature_for(layout, memory.signatures), sibling, history.known)
        if all(signal.name in HUNCHES for signal in reading.signals):
            return reading
        readings.append(reading)

    def nearness(reading: LayoutReading) -> tuple[bool, ...]:
        found = Explanation("records", reading.signals)
        return found.is_sound, found.is_sound and not found.lost, bool(reading.signature), bool(reading.extraction.rows)

    return max(readings, key=nearness)


def _fact(page: Page, kinds: list[Explanation], memory: Memory) -> Explanation | None:
    """An error page is a wall or a search's way to say "no results", or else it is just that."""
    is_marked = memory.wrapper.empty and select(memory.wrapper.empty, page.root)
    if page.status < 400:
        return Explanation("empty") if is_marked else None
    if page.status in GONE and is_marked:
        return Explanation("empty")
    for found in kinds:
        if found.kind == "wall" and page.status in _WALL_STATUSES:
            return found
        if found.kind == "empty" and page.status in GONE and not says_not_found(page):
            return found
    return Explanation.stated("outage", f"the server answered HTTP {page.status}")


def _signals_of_place(
    reading: LayoutReading, kinds: list[Explanation], history: History, memory: Memory
) -> list[Signal]:
    """Some sites follow "no results" with other things, marked up as results are."""
    if reading.is_single or not reading.extraction.rows:
        return []
    if reading.lacks_records:
        return [Signal("no records", "The one record is a message.")] if kinds else []
    if not _are_unrelated(reading, history, memory):
        return []
    if not memory.wrapper.empty and (notice := page_kinds.notice(reading.page, memory, reading.extraction.elements[0])):
        return [replace(notice, name="suggestions")]
    if reading.signature and reading.has_moved(reading.signature) and page_kinds.has_price_of_its_own(reading):
        return [Signal("no records", "The page seems to be an item's, and its records to be related items.")]
    return []


def _are_unrelated(reading: LayoutReading, history: History, memory: Memory) -> bool:
    """Unknown records that stand in another place, take the place of all known ones, or have lost the keyword."""
    first = reading.seen.sample[0]
    signature = reading.signature
    if signature is None:
        return is_suggestion(first, reading.lexicon)
    title = title_field(reading.layout.fields)
    titles = reading.seen.extraction.texts(title)
    known = {record.raw.get(title) for record in history.known}
    if sum(text in known for text in titles) > len(titles) / 2 or has_known_records(reading.seen, signature):
        return False
    if is_suggestion(first, reading.lexicon) or reading.has_moved(signature):
        return True
    records = reading.extraction.records(memory.locale)
    keyword = reading.page.keyword
    if is_keyword_gone(records, keyword, history.known, signature):
        return True
    is_replaced = history.count is not None and known.isdisjoint(titles)
    return is_replaced and not any(holds_keyword(each, keyword) for each in records)
