"""Which of a record selector's matches the page lists for a reader."""

import re
from collections.abc import Sequence

from monitor.extract.notices import no_results_notices
from monitor.extract.pager import Pager
from monitor.pages.dom import lineage, style_of
from monitor.pages.page import Element, Page

_UNDISPLAYED = re.compile(r"display\s*:\s*none", re.I)  # `visibility` only hides a card until it is scrolled to


def without_hidden(records: Sequence[Element], page: Page) -> list[Element]:
    """Templates and rows that a filter has hidden are no records. What a click unfolds or a script reveals is."""
    parents = {record.getparent() for record in records}
    closed = {parent for parent in parents if parent is not None and any(map(_is_undisplayed, lineage(parent)))}
    shown = [record for record in records if record.getparent() not in closed and not _is_undisplayed(record)]
    if len(shown) == len(records):
        return shown
    if not shown:
        is_template = len(records) == 1 and not closed and records[0].tag not in ("html", "body")
        return [] if is_template or no_results_notices(page) else list(records)
    is_folded = shown == records[: len(shown)] and len(records) > len(shown) + 1 and Pager(page, records).has_button()
    return list(records) if is_folded else shown


def _is_undisplayed(element: Element) -> bool:
    return element.get("hidden") is not None or bool(_UNDISPLAYED.search(style_of(element)))
