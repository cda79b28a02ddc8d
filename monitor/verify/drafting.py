"""A first wrapper for some pages, tried on them before it is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from monitor.errors import UsageError
from monitor.extract.cells import select
from monitor.extract.data.envelope import next_link
from monitor.extract.dom import text_of
from monitor.extract.item.item_page import item_page
from monitor.extract.main_text import main_text
from monitor.extract.notices import wall
from monitor.extract.page import Page
from monitor.extract.pager import Pager
from monitor.extract.pager_controls import address_of
from monitor.extract.records import Record, extract
from monitor.extract.search_box import search_box
from monitor.extract.shapes import plain
from monitor.extract.suggestions import is_in_margin
from monitor.extract.wrapper import Layout, Selector, Wrapper, item_layout, text_layout
from monitor.induce.creation import CONFIDENT, Creation, ListSample, discover
from monitor.induce.data_layout import data_layout
from monitor.induce.selectors.next_page_selector import next_page_selector
from monitor.signature.layout import Signature
from monitor.verify.decision import decide
from monitor.verify.doubts import holds_keyword
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.search import Search

T = TypeVar("T")
_SURELY_AN_ITEM = 0.9
_HOPELESS = 0.1
_SENTENCE = 60  # characters of a line that is no label or link
_PROSE = 300


@dataclass(frozen=True)
class Circumstances:
    """What a draft needs to know of its site."""

    name: str
    locale: str | None = None
    has_pages: bool = False  # already
    can_click: bool = False
    seen: Sequence[str] = ()  # the titles that other sites give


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

    @property
    def kind(self) -> Literal["list", "item", "text"] | None:
        if self.wrapper is None:
            return None
        return "text" if self.wrapper.text_field else "item" if self.wrapper.is_of_page else "list"

    @property
    def is_of_item(self) -> bool:
        return self.wrapper is not None and self.wrapper.is_of_page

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


def discovered(site: Circumstances, pages: Sequence[Page]) -> Draft:
    """Of a list, an item or a text."""
    if pages[0].is_data:
        return try_out(site, pages, data_layout(pages))
    if pages[0].format == "text":
        return of_text(site, pages)
    draft = _of_list_or_item(site, pages)
    return of_text(site, pages) if _is_mainly_prose(draft, pages[0]) else draft


def of_text(site: Circumstances, pages: Sequence[Page], layout: Layout | None = None) -> Draft:
    draft = try_out(site, pages, Creation(layout or text_layout(), 1.0, {}))
    obstacle = wall(pages[0])
    why = f"the page is {obstacle}" if obstacle else "it has no text there"
    return replace(draft, refusal=why) if draft.refusal else draft


def _is_mainly_prose(draft: Draft, page: Page) -> bool:
    """A list beside it, such as one of related articles, is then not what the page is about."""
    if page.keyword or draft.is_of_item or wall(page):
        return False
    records = set(select(draft.wrapper.record, page.root)) if draft.wrapper else set()
    text, rest = main_text(page.root), main_text(page.root, records)
    is_hopeless = draft.confidence < _HOPELESS
    prose = sum(len(line) for line in (text if is_hopeless else rest).split("\n") if len(line) > _SENTENCE)
    if is_hopeless:
        return prose > _SENTENCE
    return prose > max(_PROSE, len(text) / 2) and (bool(draft.refusal) or len(rest) > 0.9 * len(text))


def _of_list_or_item(site: Circumstances, pages: Sequence[Page]) -> Draft:
    items = [item_page(page.root) for page in pages]
    chance = min(item.chance for item in items)
    is_vouched_for = all(item.is_vouched_for for item in items)
    if chance >= _SURELY_AN_ITEM and is_vouched_for:
        return of_item(site, pages)
    ((_, creation),) = discover({site.name: pages}, site.seen, {site.name: site.locale})
    draft = _heeding_the_keyword(try_out(site, pages, creation), pages)
    if chance < 0.5 or (pages[0].keyword and items[0].is_headed_as_results and not is_vouched_for):
        return draft
    if draft.wrapper is None or draft.refusal or _is_beside_an_item(draft, pages[0]):
        return of_item(site, pages)
    is_list = draft.confidence > chance or (not is_vouched_for and "price" in draft.wrapper.fields)
    return draft if is_list else of_item(site, pages)


def of_item(site: Circumstances, pages: Sequence[Page]) -> Draft:
    draft = try_out(site, pages, Creation(item_layout(), max(item_page(pages[0].root).chance, CONFIDENT), {}))
    draft.may_be_one_hit = not item_page(pages[0].root).is_vouched_for
    if draft.signature is None and draft.records:
        return replace(draft, refusal="it is about one item, but no amount on it is surely the price")
    return draft


def _is_beside_an_item(draft: Draft, page: Page) -> bool:
    """The page's own price stands outside the list, which is then of related items or reviews."""
    assert draft.wrapper
    price = item_page(page.root).price
    return price is not None and set(select(draft.wrapper.record, page.root)).isdisjoint(price.element.iterancestors())


def _heeding_the_keyword(draft: Draft, pages: Sequence[Page]) -> Draft:
    if draft.refusal or draft.has_keyword:
        return draft
    for page in pages:
        links = (link for link in page.root.iter("a") if page.keyword and plain(page.keyword) in plain(text_of(link)))
        if any(not is_in_margin(link) and "?" not in link.get("href", "?") for link in links):
            return replace(draft, refusal="no record of the likeliest list holds the keyword, though other links do")
    return draft


def try_out(
    site: Circumstances, pages: Sequence[Page], creation: Creation | None, leave_out: Sequence[str] = ()
) -> Draft:
    if creation is None:
        obstacle = wall(pages[0])
        return Draft(site.name, f"the page is {obstacle}" if obstacle else "no records were found")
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
    if creation.confidence < _HOPELESS:
        return replace(draft, refusal="the page seems to be no list of records, and not about one item")
    if creation.confidence < CONFIDENT:
        return replace(draft, refusal=f"its confidence of {creation.confidence:.2f} is below {CONFIDENT}")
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
