"""Which further pages are worth asking the site for when a page is in doubt, and what they say of it."""

from collections.abc import Iterator, Sequence

from monitor.extract.main_price import main_price_field
from monitor.extract.wrapper import Layout
from monitor.fields.notation import Notation
from monitor.fields.url import URL
from monitor.pages.page import Page
from monitor.signature.controls import origin_of
from monitor.verify.explanation import Explanation
from monitor.verify.first_results import NONSENSE, few_results, is_without_results
from monitor.verify.gathering import ProbeRequest
from monitor.verify.inputs import Fetched, History, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.page_kinds import is_redirected
from monitor.verify.repairs import objection_to_layout
from monitor.verify.signals import Signal

MOST_PROBES = 5  # requests, after which no search of a run asks for more


def probes_for(
    reading: LayoutReading, repair: Explanation | None, history: History, memory: Memory
) -> ProbeRequest | None:
    """The few requests that might settle a repair in doubt, or a page that none was found for."""
    page, probes = reading.page, memory.probes
    if probes and memory.wrapper.pending and not memory.wrapper.text_field and NONSENSE not in probes.asked:
        return ProbeRequest(True, {})
    if probes is None or len(probes.asked) >= MOST_PROBES or memory.repair == "off":
        return None
    if reading.signature is None or reading.is_single or not reading.is_in_new_trouble:
        return None
    candidate = repair.candidate if repair else None
    is_in_doubt = candidate is None or candidate.confidence < memory.threshold or candidate.lacks_keyword
    may_be_empty = bool(page.keyword) and reading.lacks_records and not history.known
    wants_blank = is_in_doubt and may_be_empty and NONSENSE not in probes.asked
    items = {}
    if repair and candidate:
        is_in_doubt = is_in_doubt or main_price_field(reading.layout) in repair.lost
        # While the trouble lasts they are not asked for again, except before a repair that they held back is applied.
        is_wanted = not objection_to_layout(repair, page, memory) if history.is_troubled else is_in_doubt
        items = _on_site([link for link in candidate.item_links if is_wanted and link not in probes.asked], page)
    return ProbeRequest(wants_blank, items) if wants_blank or items else None


def beside_nonsense(fetched: Fetched, layout: Layout, memory: Memory) -> Iterator[Explanation]:
    """Yield what the site's answer to nonsense says of a page on which the wrapper finds nothing."""
    page, probes = fetched.pages[0], memory.probes
    if probes is None or NONSENSE not in probes.asked:
        return
    if probes.blank is None:
        if memory.wrapper.pending:
            yield Explanation("outage", [Signal("lone message", "A second search, to compare this one with, failed.")])
        return
    has_led_on = is_redirected(fetched) and not probes.is_blank_redirected
    if not has_led_on and is_without_results(page, probes.blank):
        yield Explanation("empty", [Signal("as for nonsense", "The site answers nonsense in the same way.")])
    elif memory.wrapper.pending and (records := few_results(page, probes.blank, has_led_on)):
        remark = "There are too few results to learn the wrapper from, so only their titles and links are read."
        yield Explanation("item", [Signal("first results", remark)], layout, records)
    elif memory.wrapper.pending:
        why = f"The search seems to have results now, and none could be read. Have a look at {page.url}"
        yield Explanation("unknown", [Signal("first results", why)])


def _on_site(links: Sequence[str], page: Page) -> dict[str, str]:
    addresses = {link: URL.value_of(link, Notation(base=page.base)) for link in links}
    return {
        link: url for link, url in addresses.items() if isinstance(url, str) and origin_of(url) == origin_of(page.url)
    }
