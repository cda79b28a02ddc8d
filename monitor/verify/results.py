"""A search's records from all of its pages, and whether those are all that there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.extract.cells import select
from monitor.extract.pager import Pager
from monitor.extract.records import LOST, Record
from monitor.pages.data.envelope import may_be_a_window, says_more
from monitor.verify.doubts import LAST_FEW, has_settled
from monitor.verify.explanation import Explanation
from monitor.verify.inputs import Fetched, History, Memory
from monitor.verify.weighing import weigh


@dataclass(frozen=True)
class Results:
    records: Sequence[Record] = ()
    gap: str = ""  # why some are missing
    cut_off: bool = False  # there are more pages than are read
    page_size: int | None = None  # records on the first page, where there are more pages
    is_window: bool = False  # it is only guessed to be cut off
    doubt: str = ""  # the name of the gap, if it is one that settles


def results_of(best: Explanation, fetched: Fetched, history: History, memory: Memory, identity: Identity) -> Results:
    """The memory has any repair that the first page has led to."""
    if not (best.records and best.layout) or best.kind == "item" or best.is_single or memory.reads_items:
        return Results(best.records, fetched.gap if len(fetched.pages) == 1 else "")
    records, gap = _of_all_pages(best, fetched, memory, identity)
    records = _with_ads_marked(records, history, identity)
    if not any(signature.ads for signature in memory.signatures):
        records = [record for record in records if not record.is_ad]
    results = Results(records, gap, fetched.cut_off and not gap, fetched.page_size)
    if gap or len(fetched.pages) > 1 or fetched.page_size or memory.paging == "other":
        return _with_abrupt_end(results, fetched, history, memory)
    fullest = max((signature.most for signature in memory.signatures), default=0)
    if fetched.pages[0].is_data:
        said = says_more(fetched.pages[0], len(records))
        is_window = said is None and may_be_a_window(fetched.pages[0], len(records), fullest, history.count)
        is_cut_off = said or is_window
        return replace(results, cut_off=is_cut_off, page_size=len(records) if is_cut_off else None, is_window=is_window)
    pager = Pager(fetched.pages[0], select(best.layout.record, fetched.pages[0].root))
    has_link = pager.next_link() is not None
    # The other signs take longer to find, and are looked for only when the list has changed.
    if not has_link and history.count is not None and not history.doubt and _is_as_before(records, history, identity):
        return replace(results, cut_off=bool(history.page_size), page_size=history.page_size)
    page_size = history.page_size if memory.paging else None
    is_full = len(records) >= (page_size or 0.8 * fullest)
    if not (has_link or pager.has_more(is_full, bool(page_size))) or (memory.trusts_the_end and memory.paging):
        return results if len(records) in pager.totals() else _with_abrupt_end(results, fetched, history, memory)
    if memory.paging and (has_link or (history.count or 0) > len(records) + LAST_FEW):
        return replace(results, gap="the list goes on, but the next link leads nowhere")
    return replace(results, cut_off=True, page_size=len(records))


def _of_all_pages(best: Explanation, fetched: Fetched, memory: Memory, identity: Identity) -> tuple[list[Record], str]:
    records = list(best.records)
    repeats = 0
    for number, page in enumerate(fetched.pages[1:], 2):
        later = weigh(Fetched([page]), History(), memory, is_first=False).best
        if later.kind not in ("records", "empty") or not set(later.lost) <= set(best.lost):
            return records, f"page {number} was left out: {' '.join(later.problems[:3]).rstrip('.')}"
        # A record that slides from one page to the next between two fetches is still one record.
        earlier = set(map(identity.content, records))
        fresh = [record for record in later.records if identity.content(record) not in earlier]
        records += [_lacking(record, best.nulled) for record in fresh]
        repeats += len(later.records) - len(fresh)
    if repeats and not fetched.gap and best.layout:
        totals = Pager(fetched.pages[0], select(best.layout.record, fetched.pages[0].root)).totals()
        total = len(records) + repeats
        if total in totals and len(records) not in totals:
            return records, f"its pages repeat some records, and so give only {len(records)} of {total}"
    return records, fetched.gap


def _lacking(record: Record, lost: Sequence[str]) -> Record:
    """A short last page cannot show by itself that a field is lost."""
    return replace(record, notes=record.notes | {name: LOST for name in lost if record.raw[name] is None})


def _with_ads_marked(records: list[Record], history: History, identity: Identity) -> list[Record]:
    """An item that has been seen without the mark is only promoted, unless this is a paid copy beside it."""
    marked = [record for record in records if record.is_ad]
    if not marked:
        return records
    known = [record for record in (*history.known, *history.missed) if not record.is_ad]
    present = set(Matching(identity, known, [record for record in records if not record.is_ad]).pairs.values())
    absent = [record for place, record in enumerate(known) if place not in present]
    promoted = {id(marked[place]) for place in Matching(identity, absent, marked).pairs}
    return [replace(record, is_ad=False) if id(record) in promoted else record for record in records]


def _is_as_before(records: Sequence[Record], history: History, identity: Identity) -> bool:
    now, before = ({record.raw.get(identity.title_field) for record in each} for each in (records, history.known))
    return now == before and len(records) == history.count and not history.missed


def _with_abrupt_end(results: Results, fetched: Fetched, history: History, memory: Memory) -> Results:
    """A list seldom shrinks to exactly a full page, so that has to be seen a few times to be believed."""
    count = len(results.records)
    if results.gap or memory.trusts_the_end or not memory.paging or (history.count or 0) - count <= LAST_FEW:
        return results
    if has_settled("full last page", history):
        return results
    if results.page_size is None and history.page_size and history.page_size <= count:
        how = "the next link leads nowhere" if memory.paging == "link" else "no other follows it"
        return replace(results, gap=f"the first page is full, but {how} now", doubt="full last page")
    if fetched.ends_abruptly:
        return replace(
            results, gap="the last page is full, and what follows says nothing of an end", doubt="full last page"
        )
    return results
