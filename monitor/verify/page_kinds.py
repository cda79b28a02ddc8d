"""Explanations of a page that is no list of results: none were found, one item is shown, a wall, an outage."""

from collections.abc import Iterator
from urllib.parse import urljoin

from monitor.changes.identity import Identity
from monitor.changes.links import link_of
from monitor.digests import digest
from monitor.extract.cells import Cell
from monitor.extract.item.item_page import fact_of
from monitor.extract.main_price import main_price_field, price_near
from monitor.extract.notices import CAPTCHA, message_says, no_results_notices, says_not_found, wall
from monitor.extract.records import Extraction
from monitor.extract.shapes import plain, words_of
from monitor.extract.suggestions import is_about_another_item, is_in_margin
from monitor.extract.wrapper import Layout, Selector
from monitor.fields.stock import Stock
from monitor.pages.data.envelope import error_in
from monitor.pages.dom import lineage, shown_texts, text_of
from monitor.pages.page import Element, Page
from monitor.signature.frame import has_frame, markup_beside, markup_of, short_message, vacant_list
from monitor.signature.layout import Signature
from monitor.verify.explanation import Explanation
from monitor.verify.gathering import Wanting
from monitor.verify.inputs import Fetched, History, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.signals import Signal

_FEW_LINKS = 8


def without_records(reading: LayoutReading, memory: Memory) -> Iterator[Explanation]:
    """For a page on which the layout finds nothing."""
    page, signature = reading.page, reading.signature
    is_framed = has_frame(page.root, signature) if signature else len(page.root.findall(".//a")) >= _FEW_LINKS
    vacant = vacant_list(page.root, signature) if signature and page.status < 400 and not reading.is_single else None
    obstacle = wall(page, {*signature.notices, *signature.boilerplate} if signature else ())
    covering = []
    if obstacle and obstacle != CAPTCHA and is_framed and vacant is not None and not _asks_to_log_in(vacant, memory):
        covering = [Signal("banner", f"The list is empty beside what may be {obstacle}.")]
    elif obstacle:
        # In the site's usual frame, it may be a banner over a page that has no results.
        is_bare = page.status >= 400 or not is_framed
        yield Explanation("wall", [Signal("wall", f"The page is {obstacle}."), *[Signal("bare page")] * is_bare])
    if page.is_data and (error := error_in(page)):
        yield Explanation("outage", [Signal("outage notice", f"The site answers with an error: “{error}”.")])
    for meaning, name in (("outage", "outage notice"), ("later", "try later")):
        if words := message_says(meaning, page):
            yield Explanation("outage", [Signal(name, f"The site seems to be down: it says “{words}”.")])
    message = short_message(page.root, signature) if signature and signature.boilerplate and page.status < 400 else ""
    says = f"the page only says “{message[:120].rstrip('.')}”."
    if message and not is_framed:
        yield Explanation("outage", [Signal("lone message", f"The site seems to be down: {says}")])
    if reading.is_single:
        return
    if not memory.wrapper.empty and (signal := notice(page, memory)):
        yield Explanation("empty", [signal])
    elif vacant is not None:
        yield Explanation("empty", [Signal("vacant list", "The list is in its place, and empty."), *covering])
    elif signature and message and is_framed:
        if page.keyword and plain(page.keyword) in plain(message):
            yield Explanation("empty", [Signal("message on the keyword", f"In place of the list, {says}")])
        elif (heading := main_heading(page)) is not None and _is_usual(heading, signature):
            yield Explanation("empty", [Signal("unclear message", f"In place of the list, {says}")])


def only_surroundings(reading: LayoutReading, memory: Memory) -> Iterator[Explanation]:
    """Yield "no results" for a page that has lost its list, and has new texts only in boxes that stood beside it."""
    if reading.signature is None or reading.is_single or not has_frame(reading.page.root, reading.signature):
        return
    if memory.archive is None:
        raise Wanting
    if healthy := memory.archive.healthy.get(reading.layout.record.expression):
        beside = markup_beside(reading.layout, healthy)
        boilerplate = set(reading.signature.boilerplate)
        new = (element for element, text in shown_texts(reading.page.root) if digest(text) not in boilerplate)
        if all(markup_of(element) in beside for element in new):
            yield Explanation("empty", [Signal("only surroundings", "Only what stood beside the list is left.")])


def _asks_to_log_in(container: Element, memory: Memory) -> bool:
    """A login box stands right by the list, or anywhere on a site that we have to be logged in to."""
    around = [*lineage(container)][-1] if memory.has_login else container.getparent()
    return around is not None and around.find(".//input[@type='password']") is not None


def main_heading(page: Page) -> Element | None:
    return next((each for each in page.root.iter("h1") if text_of(each) and not is_in_margin(each)), None)


def _is_usual(heading: Element, signature: Signature) -> bool:
    return all(digest(text) in signature.boilerplate for _, text in shown_texts(heading))


def has_price_of_its_own(reading: LayoutReading) -> bool:
    """The page has a new heading with a price beside it, apart from any records, as an item's page has."""
    heading = main_heading(reading.page)
    if heading is None or not (reading.signature and main_price_field(reading.layout)):
        return False
    if _is_usual(heading, reading.signature):
        return False
    records = set(reading.matched)
    price = price_near(heading, lambda each: is_about_another_item(each) or not records.isdisjoint(lineage(each)))
    return price is not None


def notice(page: Page, memory: Memory, above: Element | None = None) -> Signal | None:
    """A "no results" text that healthy pages lack."""
    familiar = {each for signature in memory.signatures for each in signature.notices}
    texts = (text for key, text in no_results_notices(page, above).items() if key not in familiar)
    return next((Signal("no-results notice", f"The page says “{text[:120].rstrip('.')}”.") for text in texts), None)


def is_redirected(fetched: Fetched) -> bool:
    return bool(fetched.url) and link_of(fetched.url).place != link_of(fetched.pages[0].url).place


def not_the_item(reading: LayoutReading, fetched: Fetched, history: History) -> Iterator[Explanation]:
    """For the page of one item. Sites redirect from an item that is gone to another one."""
    page = reading.page
    if reading.signals and says_not_found(page):
        yield Explanation("unknown", [Signal("not found", "The page says that the item is not found.")])
    elif (
        history.was_redirected is False
        and is_redirected(fetched)
        and not wall(page)
        and not message_says("outage", page)
    ):
        words = words_of(history.last_title)
        headings = (words_of(text_of(each)) for each in page.root.iter("title", "h1", "h2"))
        if words and not any(len(words & each) > 0.7 * len(words) for each in headings):
            yield Explanation("empty", [Signal("another item", "The address now leads to another page.")])


def one_hit(reading: LayoutReading, fetched: Fetched, history: History, memory: Memory) -> Iterator[Explanation]:
    """A search with one hit may show that item's page, on which the layout would find only related items."""
    page = reading.page
    heading = main_heading(page)
    if heading is None or not page.keyword or _is_one_of_several(heading, page):
        return
    if not _is_about_a_hit(reading, text_of(heading), fetched, history):
        return
    identity = Identity(reading.layout.fields)
    row = {identity.title_field: Cell(text_of(heading), heading)}
    if identity.link_field and is_redirected(fetched):
        row[identity.link_field] = Cell(page.url, heading, "href")
    facts = {name: "in_stock" for name, field in reading.layout.fields.items() if field.is_a(Stock)}
    if price_field := main_price_field(reading.layout):
        facts[price_field] = "price"
    row |= {name: Cell(*fact) for name, wanted in facts.items() if (fact := fact_of(page.root, wanted))}
    layout = Layout.model_construct(record=Selector(xpath="/html"), fields=reading.layout.fields)
    records = Extraction(page, layout, {page.root: row}).records(memory.locale, layout.fields.keys() - row.keys())
    signal = Signal("item's page", "The search has one hit, and shows its page.")
    yield Explanation("item", [signal], layout, records)


def _is_one_of_several(heading: Element, page: Page) -> bool:
    """Some designs give each record of a list a top heading."""

    def place(element: Element) -> list[object]:
        return [element.get("class"), *(node.tag for node in lineage(element))]

    others = (each for each in page.root.iter("h1") if text_of(each) not in ("", text_of(heading)))
    return any(place(each) == place(heading) for each in others)


def _is_about_a_hit(reading: LayoutReading, heading: str, fetched: Fetched, history: History) -> bool:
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
    is_telling = len(here.shape) > 2 or here.number is not None
    return not carries_keyword and ((is_shaped_so and is_telling) or has_price_of_its_own(reading)) and not wall(page)
