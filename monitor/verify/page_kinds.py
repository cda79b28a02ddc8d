"""Explanations of a page that is no list of results: none were found, one item is shown, a wall, an outage."""

from collections.abc import Iterator
from urllib.parse import urljoin

from monitor.changes.identity import Identity
from monitor.changes.links import link_of
from monitor.digests import digest
from monitor.extract.cells import Cell
from monitor.extract.dom import shown_texts, text_of
from monitor.extract.main_price import main_price_field, price_near
from monitor.extract.notices import no_results_notices, says_not_found, says_outage, wall
from monitor.extract.page import Element, Page
from monitor.extract.records import Extraction
from monitor.extract.shapes import plain, words_of
from monitor.extract.suggestions import is_about_another_item, is_in_margin
from monitor.extract.wrapper import Layout, Selector
from monitor.signature.layout import Signature
from monitor.signature.observation import is_vacant, message_in_frame
from monitor.verify.explanation import Explanation
from monitor.verify.inputs import Fetched, History, Memory
from monitor.verify.reading import Reading
from monitor.verify.signals import Signal

_FEW_LINKS = 8


def without_records(reading: Reading, memory: Memory) -> Iterator[Explanation]:
    """For a page on which the layout finds nothing."""
    page = reading.page
    if obstacle := wall(page):
        # A page with many links may be an empty one under a banner.
        is_bare = page.status >= 400 or len(page.root.findall(".//a")) < _FEW_LINKS
        yield Explanation("wall", [Signal("wall", f"The page is {obstacle}."), *[Signal("bare page")] * is_bare])
    if words := says_outage(page):
        yield Explanation("outage", [Signal("outage notice", f"The site seems to be down: it says “{words}”.")])
    if reading.is_single:
        return
    if not memory.wrapper.empty and (signal := notice(page, memory)):
        yield Explanation("empty", [signal])
    elif reading.signature and page.status < 400 and is_vacant(page.root, reading.signature):
        yield Explanation("empty", [Signal("vacant list", "The list is in its place, and empty.")])
    elif reading.signature and page.status < 400 and (signal := _message(page, reading.signature)):
        yield Explanation("empty", [signal])


def _message(page: Page, signature: Signature) -> Signal | None:
    """In words that are not known: it repeats the keyword, or stands under the list's usual heading."""
    message = message_in_frame(page.root, signature)
    if not message:
        return None
    says = f"In place of the list, the page says “{message[:120].rstrip('.')}”."
    if page.keyword and plain(page.keyword) in plain(message):
        return Signal("message on the keyword", says)
    headings = [
        text for heading in page.root.iter("h1") for _, text in shown_texts(heading) if not is_in_margin(heading)
    ]
    return (
        Signal("unclear message", says)
        if headings and all(digest(each) in signature.furniture for each in headings)
        else None
    )


def notice(page: Page, memory: Memory, above: Element | None = None) -> Signal | None:
    """A "no results" text that healthy pages lack."""
    familiar = {each for signature in memory.signatures for each in signature.notices}
    texts = (text for key, text in no_results_notices(page, above).items() if key not in familiar)
    return next((Signal("no-results notice", f"The page says “{text[:120].rstrip('.')}”.") for text in texts), None)


def is_redirected(fetched: Fetched) -> bool:
    return bool(fetched.url) and link_of(fetched.url).place != link_of(fetched.pages[0].url).place


def not_the_item(reading: Reading, fetched: Fetched, history: History) -> Iterator[Explanation]:
    """For the page of one item. Sites redirect from an item that is gone to another one."""
    page = reading.page
    if reading.signals and says_not_found(page):
        yield Explanation("unknown", [Signal("not found", "The page says that the item is not found.")])
    elif history.was_redirected is False and is_redirected(fetched) and not wall(page) and not says_outage(page):
        words = words_of(history.last_title)
        headings = (words_of(text_of(each)) for each in page.root.iter("title", "h1", "h2"))
        if words and not any(len(words & each) > 0.7 * len(words) for each in headings):
            yield Explanation("empty", [Signal("another item", "The address now leads to another page.")])


def one_hit(reading: Reading, fetched: Fetched, history: History, memory: Memory) -> Iterator[Explanation]:
    """A search with one hit may show that item's page, on which the layout would find only related items."""
    page = reading.page
    heading = next((each for each in page.root.iter("h1") if text_of(each) and not is_in_margin(each)), None)
    if heading is None or not page.keyword or not _is_about_a_hit(reading, text_of(heading), fetched, history):
        return
    identity = Identity(reading.layout.fields)
    row = {identity.title_field: Cell(text_of(heading), heading)}
    if identity.link_field and is_redirected(fetched):
        row[identity.link_field] = Cell(page.url, heading, "href")
    if (name := main_price_field(reading.layout)) and (price := price_near(heading, is_about_another_item)):
        row[name] = price
    layout = Layout.model_construct(record=Selector(xpath="/html"), fields=reading.layout.fields)
    records = Extraction(page, layout, {page.root: row}).records(memory.locale, layout.fields.keys() - row.keys())
    signal = Signal("item's page", "The search has one hit, and shows its page.")
    yield Explanation("item", [signal], layout, records)


def _is_about_a_hit(reading: Reading, heading: str, fetched: Fetched, history: History) -> bool:
    identity = Identity(reading.layout.fields)
    page = reading.page
    listed = {plain(text) for text in reading.extraction.texts(identity.title_field)}
    if plain(heading) == plain(page.keyword) and not is_redirected(fetched):
        return False
    known = [*history.known, *history.missed]
    if plain(heading) in {plain(identity.title(record)) for record in known} - listed:
        return True
    if not is_redirected(fetched) or not identity.link_field:
        return False
    here = link_of(page.url)
    was = reading.signature and reading.signature.fields.get(identity.link_field)
    links = [link for record in known if (link := identity.link(record))]
    links += [link_of(urljoin(fetched.url, text)) for text in (was.known[:20] if was else ()) if "[" not in text]
    if any(link.is_variant_of(here) for link in links):
        return True
    carries_keyword = any(plain(page.keyword) == plain(value).replace("-", "") for _, value in here.parts)
    is_shaped_so = any(link.shape == here.shape and bool(link.number) == bool(here.number) for link in links)
    return is_shaped_so and not carries_keyword and (len(here.shape) > 2 or here.number is not None) and not wall(page)
