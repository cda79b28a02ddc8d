"""What fetching needs to know of a page. These run selectors, so they are called in the sandbox."""

import re
from dataclasses import dataclass
from urllib.parse import urldefrag

from lxml import etree

from monitor.changes.links import link_of
from monitor.digests import digest
from monitor.extract.ages import timeless
from monitor.extract.cells import find, select
from monitor.extract.notices import no_results_notices, wall
from monitor.extract.wrapper import Field, Selector
from monitor.fetch.job import Visit, as_sent
from monitor.fields.notation import Unreadable
from monitor.fields.url import read_url
from monitor.interpret.control_repair import Control, locate
from monitor.pages.dom import is_disabled, text_of
from monitor.pages.page import Element
from monitor.signature.controls import ControlSignature, usable_on

_OWN_LINK = Field(xpath=".", type="url")
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)


@dataclass(frozen=True)
class Found:
    """A control, as another process can use it."""

    place: int | None = None  # in document order, if it can be acted on
    url: str | None = None
    signature: ControlSignature | None = None  # if that is news


@dataclass(frozen=True)
class Listing:
    records: frozenset[int]  # a digest of each
    count: int
    last: int | None  # the place of the last one
    next: Found | None
    wall: str | None = None
    says_empty: bool = False


def listing_of(visit: Visit, records: tuple[str, ...], next_page: Control | None) -> Listing:
    root = visit.page.root
    elements = _records_in(root, records)
    digests = frozenset(digest(timeless(text_of(element)) + _first_link(element)) for element in elements)
    if not elements:
        return Listing(digests, 0, None, None, wall(visit.page), bool(no_results_notices(visit.page)))
    places = _places(root)
    following = _next_page(visit, places, next_page) if next_page else None
    return Listing(digests, len(elements), places[elements[-1]], following)


def forwarding(visit: Visit, records: tuple[str, ...]) -> tuple[float, str] | None:
    """After how many seconds, and where to, a page with no answer of its own sends its reader on."""
    page = visit.page
    tags = (each for each in page.root.iter("meta") if each.get("http-equiv", "").lower() == "refresh")
    found = _REFRESH.match(visit.refresh or next((each.get("content", "") for each in tags), ""))
    if not found or _records_in(page.root, records) or no_results_notices(page):
        return None
    try:
        url = as_sent(read_url(found[2].strip(), page.base), visit.encoding)
    except Unreadable:
        return None
    return (float(found[1]), url) if url != page.url else None


def _records_in(root: Element, xpaths: tuple[str, ...]) -> list[Element]:
    return next(filter(None, (select(Selector.model_construct(xpath=xpath), root) for xpath in xpaths)), [])


def find_control(visit: Visit, control: Control, secret: bool) -> Found:
    element, signature = locate(visit.page, control, usable_on(visit.page, visit.unseen), secret)
    return Found(None if element is None else _places(visit.page.root)[element], signature=signature)


def shows(visit: Visit, selector: Selector) -> bool:
    places = _places(visit.page.root)
    return any(places[element] not in visit.unseen for element in select(selector, visit.page.root))


def _next_page(visit: Visit, places: dict[Element, int], control: Control) -> Found:
    page = visit.page
    is_clickable = usable_on(page, visit.unseen)

    def is_usable(element: Element) -> bool:
        return is_clickable(element) or bool(_address(_OWN_LINK, element, visit) and not is_disabled(element))

    element, signature = locate(page, control, is_usable)
    if element is not None:
        return Found(places[element] if is_clickable(element) else None, _address(_OWN_LINK, element, visit), signature)
    if select(control.selector, page.root):
        return Found()
    return Found(url=_address(Field(xpath=control.selector.expression), page.root, visit))  # it may give the address


def _address(field: Field, within: Element, visit: Visit) -> str | None:
    """Unless it is this page's own, or a script."""
    page, link = visit.page, find(field, within)
    try:
        url = as_sent(read_url(link.text, page.base), visit.encoding) if link else None
    except Unreadable:
        return None
    return None if url and urldefrag(url).url == urldefrag(page.url).url else url


def _places(root: Element) -> dict[Element, int]:
    return {element: place for place, element in enumerate(root.iter(etree.Element))}


def _first_link(record: Element) -> str:
    link = next(record.iter("a"), None)
    try:
        return "" if link is None else link_of(link.get("href", "")).place
    except ValueError:
        return ""
