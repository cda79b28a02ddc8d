"""A first wrapper for some pages, tried on them before it is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from monitor.errors import UsageError
from monitor.extract.cells import select
from monitor.extract.item.item_page import item_page
from monitor.extract.notices import wall
from monitor.extract.pager import Pager
from monitor.extract.pager_controls import address_of
from monitor.extract.records import Record, extract
from monitor.extract.search_box import search_box
from monitor.extract.wrapper import Layout, Selector, Wrapper, item_layout, text_layout
from monitor.interpret.creation import CONFIDENT, Creation, ListSample, samples_of, written
from monitor.interpret.creation_tasks import DiscoveryTask, discovery_tasks
from monitor.interpret.data_layout import data_layout
from monitor.interpret.readings import Kind, Reading, interpret
from monitor.interpret.selectors.next_page_selector import next_page_selector
from monitor.pages.data.envelope import next_link
from monitor.pages.page import Page
from monitor.signature.layout import Signature
from monitor.verify.decision import decide
from monitor.verify.doubts import holds_keyword
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.search import Search

T = TypeVar("T")
_POSSIBLE = 0.03  # the chance from which another reading is worth naming
_TRIES = 3  # lists for which selectors are looked for
_NO_RECORDS = "no records were found"
LIKELY = 0.3  # that a list is right, for it to be watched where the alternative is a page's text or its bare links


@dataclass(frozen=True)
class Circumstances:
    """What a draft needs to know of its site."""

    name: str
    locale: str | None = None
    has_pages: bool = False  # already
    can_click: bool = False
    seen: Sequence[str] = ()  # the titles that other sites give
    has_results: bool = False  # as the answer to nonsense has shown
    least_chance: float = CONFIDENT  # that a list needs


@dataclass
class Draft:
    """A wrapper that has been tried on its pages, and not yet written."""

    site: str
    refusal: str = ""  # why it is not to be written
    wrapper: Wrapper | None = None
    confidence: float = 0.0
    signature: Signature | None = None
    records: list[Record] = field(default_factory=list)
    next_page: Selector | None = None  # of its pages, if the site has no paging yet

    left_out: Sequence[str] = ()  # a value of each text that no field has
    lists: Sequence[ListSample] = ()  # the likeliest on its pages
    has_keyword: bool = False  # some record holds what was searched for
    may_be_one_hit: bool = False  # of a search, though it looks like an item's page
    page: Page | None = None  # the first that it was tried on
    key: tuple[str, ...] = ()
    likely_kinds: Sequence[Kind] = ()  # of its pages, the likeliest first

    @property
    def kind(self) -> Literal["list", "item", "text"] | None:
        if self.wrapper is None:
            return None
        return "text" if self.wrapper.text_field else "item" if self.wrapper.is_of_page else "list"

    @property
    def is_of_item(self) -> bool:
        return self.wrapper is not None and self.wrapper.is_of_page

    @property
    def is_a_guess(self) -> bool:
        return self.kind == "list" and self.confidence < CONFIDENT

    @property
    def other_lists(self) -> list[ListSample]:
        """The likeliest lists that it does not watch."""
        watched = {text for record in self.records if not self.refusal for text in record.raw.values()}
        return [each for each in self.lists if len(set(each.titles)) > 1 and watched.isdisjoint(each.titles)]

    def renamed(self, site: str, names: Mapping[str, str]) -> "Draft":
        """With only these of its fields, each under its new name."""
        assert self.wrapper and self.signature
        if not names:
            raise UsageError("keep at least one field")
        for name in names.values():
            require_field_name(name)
        if any(name not in names for name in self.key):
            raise UsageError(f"{self.key[0]} tells the records apart, so it has to stay")
        if len(set(names.values())) < len(names):
            raise UsageError("two fields have the same name")

        def kept(by_name: Mapping[str, T]) -> dict[str, T]:
            return {new: by_name[old] for old, new in names.items() if old in by_name}

        return replace(
            self,
            site=site,
            key=tuple(names[name] for name in self.key),
            wrapper=self.wrapper.with_layouts([Layout(record=self.wrapper.record, fields=kept(self.wrapper.fields))]),
            signature=replace(self.signature, fields=kept(self.signature.fields)),
            records=[Record(kept(each.values), kept(each.raw), kept(each.notes)) for each in self.records],
        )


def require_field_name(name: str) -> None:
    if not (name.isprintable() and 0 < len(name) <= 64):
        raise UsageError("a field needs a name, of up to 64 characters")


def discovered(site: Circumstances, pages: Sequence[Page], task: DiscoveryTask | None = None) -> Draft:
    """Return the draft of the pages' likeliest reading. A task brings evidence from other sites."""
    if pages[0].is_data:
        return try_out(site, pages, data_layout(pages))
    if pages[0].format == "text":
        return of_text(site, pages)
    if task is None:
        ((_, task),) = discovery_tasks({site.name: pages}, site.seen)
    readings = interpret(task, site.has_results)
    likeliest = [reading for reading in readings if reading.kind == readings[0].kind][:_TRIES]
    drafts = filter(None, (_of_reading(site, pages, task, reading) for reading in likeliest))
    draft = next(drafts, None) or Draft(site.name, _NO_RECORDS)
    lists = [reading.records for reading in readings if reading.records and reading.chance > _POSSIBLE]
    kinds = dict.fromkeys([readings[0].kind, *(reading.kind for reading in readings if reading.chance > _POSSIBLE)])
    return replace(draft, lists=samples_of(lists), likely_kinds=list(kinds))


def for_any_address(site: Circumstances, pages: Sequence[Page]) -> Draft:
    """Return the draft that a person is offered: of the likeliest reading or, if that is refused, of the text."""
    draft = discovered(replace(site, least_chance=LIKELY), pages)
    if not draft.refusal or {"list", "item"}.isdisjoint(draft.likely_kinds[:1]):
        return draft
    return replace(of_text(site, pages), lists=draft.lists, likely_kinds=draft.likely_kinds)


def _of_reading(site: Circumstances, pages: Sequence[Page], task: DiscoveryTask, reading: Reading) -> Draft | None:
    if reading.records:
        creation = written(task, reading.records, site.locale)
        return try_out(site, pages, replace(creation, confidence=reading.chance)) if creation else None
    if reading.kind == "item":
        return replace(of_item(site, pages), confidence=reading.chance)
    if reading.kind == "text":
        return replace(of_text(site, pages), confidence=reading.chance)
    if reading.kind == "wall":
        return Draft(site.name, f"the page is {wall(pages[0]) or 'a wall'}")
    return Draft(site.name, "the site seems to be down" if reading.kind == "outage" else _NO_RECORDS)


def of_text(site: Circumstances, pages: Sequence[Page], layout: Layout | None = None) -> Draft:
    draft = try_out(site, pages, Creation(layout or text_layout(), 1.0))
    obstacle = wall(pages[0])
    why = f"the page is {obstacle}" if obstacle else "it has no text there" if layout else "the page is empty"
    return replace(draft, refusal=why) if draft.refusal else draft


def of_item(site: Circumstances, pages: Sequence[Page]) -> Draft:
    draft = try_out(site, pages, Creation(item_layout(), 1.0))
    draft.may_be_one_hit = not item_page(pages[0].root).is_vouched_for
    if draft.signature is None and draft.records:
        return replace(draft, refusal="it is about one item, but no amount on it is surely the price")
    return draft


def try_out(
    site: Circumstances, pages: Sequence[Page], creation: Creation | None, leave_out: Sequence[str] = ()
) -> Draft:
    if creation is None:
        obstacle = wall(pages[0])
        return Draft(site.name, f"the page is {obstacle}" if obstacle else _NO_RECORDS)
    wrapper = Wrapper(record=creation.layout.record, fields=creation.layout.fields, leave_out=tuple(leave_out))
    searches = [Search(str(place), Fetched([page])) for place, page in enumerate(pages)]
    verdicts = decide(searches, Memory(wrapper, repair="off", locale=site.locale, can_refetch=False)).verdicts
    signature = next(filter(None, (verdict.best.signature for verdict in reversed(verdicts))), None)
    records = [record for verdict in verdicts for record in verdict.records if not record.is_ad]
    draft = Draft(
        site.name,
        wrapper=wrapper,
        confidence=creation.confidence,
        signature=replace(signature, ads=0.0) if signature else None,
        records=records or extract(wrapper, pages[0]).records(None),
        left_out=creation.left_out,
        lists=creation.lists,
        has_keyword=pages[0].is_data or any(holds_keyword(each, page.keyword) for each in records for page in pages),
        key=creation.key,
        page=pages[0],
    )
    if signature is None:
        return replace(draft, refusal="the best wrapper's output does not verify")
    if not (signature.single or site.has_pages):
        listed = (page for page, verdict in zip(pages, verdicts) if verdict.records)
        found = (next_page_selector(page, select(wrapper.record, page.root), site.can_click) for page in listed)
        draft.next_page = next(filter(None, found), None)
    if creation.confidence < site.least_chance:
        return replace(draft, refusal=f"its confidence of {creation.confidence:.2f} is below {site.least_chance}")
    return draft


def serves(draft: Draft, answers: Sequence[Fetched]) -> bool:
    """Whether it can also tell what other searches than its own have found."""
    assert draft.wrapper and draft.signature
    memory = Memory(draft.wrapper, signatures=[draft.signature], repair="off", can_refetch=False)
    searches = [Search(str(place), answer) for place, answer in enumerate(answers)]
    return all(verdict.publishes for verdict in decide(searches, memory).verdicts)


def summary(draft: Draft | None, page: Page | None) -> dict[str, object]:
    """For programs. It has no records that are not to be trusted."""
    if draft is None or page is None:
        return {"kind": None, "records": [], "next": None, "search_box": None}
    wrapper = None if draft.refusal else draft.wrapper
    pager = Pager(page, select(wrapper.record, page.root) if wrapper and not draft.is_of_item else [])
    link, box = next_link(page) if page.is_data else pager.next_link(), search_box(page)
    return {
        "kind": wrapper and draft.kind,
        "records": [record.values for record in draft.records if wrapper],
        "next": None if link is None else address_of(link, page),
        "search_box": box.name if box and box.form is not None else None,  # only a form sends it under that name
    }
