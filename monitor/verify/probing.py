"""Which further pages are worth asking the site for, when a repair is in doubt."""

from collections.abc import Sequence

from monitor.extract.main_price import main_price_field
from monitor.extract.notation import ANY_WAY
from monitor.extract.page import Page
from monitor.extract.values import value_or_none
from monitor.signature.controls import origin_of
from monitor.verify.explanation import Explanation
from monitor.verify.first_results import NONSENSE
from monitor.verify.gathering import ProbeRequest
from monitor.verify.inputs import History, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.repairs import objection_to_layout

MOST_PROBES = 5  # requests, after which no search of a run asks for more


def probes_for(
    reading: LayoutReading, repair: Explanation | None, history: History, memory: Memory
) -> ProbeRequest | None:
    """The few requests that might settle a repair in doubt, or a page that none was found for."""
    page, probes = reading.page, memory.probes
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


def _on_site(links: Sequence[str], page: Page) -> dict[str, str]:
    addresses = {link: value_or_none("url", link, ANY_WAY, page.base) for link in links}
    return {
        link: url for link, url in addresses.items() if isinstance(url, str) and origin_of(url) == origin_of(page.url)
    }
