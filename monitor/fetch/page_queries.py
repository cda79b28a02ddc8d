"""What fetching needs to know of a page. These run selectors, so they are called in the sandbox."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from urllib.parse import urldefrag

from lxml import etree

from monitor.changes.identity import timeless
from monitor.changes.links import link_of
from monitor.digests import digest
from monitor.extract.dom import text_of
from monitor.extract.notices import no_results_notices, wall
from monitor.extract.page import Element, Page
from monitor.extract.records import find, select
from monitor.extract.values import Unreadable, read_url
from monitor.extract.wrapper import Field, Selector
from monitor.fetch.job import Visit
from monitor.induce.control_repair import Control, Located, locate
from monitor.signature.controls import is_disabled

_OWN_LINK = Field(xpath=".", type="url")
_DECLARED_NEXT = Field(xpath="//*[self::a or self::link][@rel='next']/@href")


@dataclass(frozen=True)
class Found:
    """A control, as another process can use it."""

    located: Located
    place: int | None = None  # in document order, if it can be acted on
    url: str | None = None


@dataclass(frozen=True)
class Listing:
    records: frozenset[int]  # a digest of each
    count: int
    last: int | None  # the place of the last one
    next: Found | None
    wall: str | None = None
    says_empty: bool = False


def listing_of(visit: Visit, records: tuple[str, ...], next_page: Control | None, threshold: float | None) -> Listing:
    root = visit.page.root
    elements = next(filter(None, (select(Selector.model_construct(xpath=xpath), root) for xpath in records)), [])
    digests = frozenset(digest(timeless(text_of(element)) + _first_link(element)) for element in elements)
    if not elements:
        return Listing(digests, 0, None, None, wall(root), bool(no_results_notices(root)))
    places = _places(root)
    following = _next_page(visit, places, next_page, threshold) if next_page else None
    return Listing(digests, len(elements), places[elements[-1]], following)


def find_control(visit: Visit, control: Control, threshold: float | None, secret: bool) -> Found:
    places = _places(visit.page.root)
    located = locate(visit.page, control, _usable(visit, places), threshold, secret)
    return Found(replace(located, element=None), None if located.element is None else places[located.element])


def shows(visit: Visit, selector: Selector) -> bool:
    places = _places(visit.page.root)
    return any(places[element] not in visit.unseen for element in select(selector, visit.page.root))


def wall_of(page: Page) -> str | None:
    return wall(page.root)


def declares_next(page: Page) -> bool:
    return _address(_DECLARED_NEXT, page.root, page) is not None


def _next_page(visit: Visit, places: dict[Element, int], control: Control, threshold: float | None) -> Found:
    page, clickable = visit.page, _usable(visit, places)

    def address(element: Element) -> str | None:
        return _address(_OWN_LINK, element, page)

    located = locate(
        page, control, lambda each: clickable(each) or bool(address(each) and not is_disabled(each)), threshold
    )
    if (element := located.element) is None:  # the selector may give the address itself
        is_text = not select(control.selector, page.root)
        return Found(
            located, url=_address(Field(xpath=control.selector.expression), page.root, page) if is_text else None
        )
    return Found(replace(located, element=None), places[element] if clickable(element) else None, address(element))


def _address(field: Field, within: Element, page: Page) -> str | None:
    """Unless it is this page's own, or a script."""
    link = find(field, within)
    try:
        url = read_url(link.text, page.base) if link else None
    except Unreadable:
        return None
    return None if url and urldefrag(url).url == urldefrag(page.url).url else url


def _usable(visit: Visit, places: dict[Element, int]) -> Callable[[Element], bool]:
    return lambda element: places[element] not in visit.unseen and not is_disabled(element)


def _places(root: Element) -> dict[Element, int]:
    return {element: place for place, element in enumerate(root.iter(etree.Element))}


def _first_link(record: Element) -> str:
    link = next(record.iter("a"), None)
    try:
        return "" if link is None else link_of(link.get("href", "")).place
    except ValueError:
        return ""
