"""The first wrapper for JSON or a feed. Its keys say what a page's markup only hints at, so nothing is ranked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from monitor.extract.wrapper import Layout, Selector
from monitor.interpret.creation import Creation
from monitor.interpret.data_fields import DEEPEST, DataFields, columns_of
from monitor.interpret.selectors.path_steps import literal
from monitor.pages.dom import spread, text_of
from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element, Page

_SAMPLE = 200


def data_layout(pages: Sequence[Page], takes_all: bool = False) -> Creation | None:
    """None where they have no records."""
    roots = [page.root[1][0] for page in pages]
    lists: defaultdict[str, list[Element]] = defaultdict(list)
    for root in roots:
        for xpath, items in _lists_in(root, "/html/body/*", 0):
            lists[xpath] += items
    record = max(lists, key=lambda xpath: _merit(lists[xpath]), default="")
    if pages[0].format == "json" and roots[0].tag == "div" and _is_one_item(roots[0], lists, record, pages[0].keyword):
        record, lists["/html"] = "/html", roots
    if not lists[record]:
        return None
    return for_records(record, lists[record], pages[0], takes_all)


def for_records(record: str, records: Sequence[Element], page: Page, takes_all: bool) -> Creation | None:
    """For these records, which the XPath selects. Unless it takes all, only what a person would want is a field."""
    sample = list({text_of(each): each for each in spread(records, _SAMPLE)}.values())  # keywords may share some
    columns = columns_of(sample)
    fields = DataFields(columns, len(sample), record == "/html", page.format == "feed", takes_all)
    if not fields.chosen:
        return None
    start = "body/*/" if record == "/html" else ""
    found = {name: fields.field(name, start) for name in fields.chosen}
    left_out = [each.texts[0] for each in fields.columns if each not in fields.chosen.values() and each.is_distinct]
    return Creation(Layout(record=Selector(xpath=record), fields=found), 1.0, left_out, key=fields.identity)


def _lists_in(element: Element, xpath: str, depth: int) -> Iterator[tuple[str, list[Element]]]:
    """Arrays, and objects whose keys are their like members' ids."""
    members = element[:]
    is_by_id = bool(members) and all(len(each) and re.search(r"\d", each.get("class", "")) for each in members[:50])
    is_alike = len(members) > 3 and len({tuple(inner.get("class") for inner in each) for each in members[:50]}) == 1
    if element.tag == "ul" or is_by_id or (is_alike and len(members[0]) > 1):
        yield f"{xpath}/*", members
        if len(members) == 1 and not _has_title(members):  # it may only hold the list
            yield from _lists_in(members[0], f"{xpath}/*[1]", depth + 1)
    elif depth < 2 * DEEPEST:
        for each in members:
            yield from _lists_in(each, f"{xpath}/*[@class={literal(each.get('class', ''))}]", depth + 1)


def _has_title(records: Sequence[Element]) -> bool:
    members = (member for record in records[:3] for member in record.xpath("*|div/*"))
    return any(is_marked("title_key", member.get("class", "")) for member in members)


def _merit(records: Sequence[Element]) -> float:
    """A list of results that is empty today still ranks above the facets and the links beside it."""
    if not records:
        return 0
    parent = records[0].getparent()
    key = "" if parent is None else parent.get("class", "")
    size = len(records) * sum(len(text_of(each)) for each in spread(records, 5)) / min(len(records), 5)
    if any(is_marked("aside_key", above.get("class", "")) for above in records[0].iterancestors()):
        return -1
    return size * (1 + 3 * _has_title(records)) * (1 + bool(len(records[0]))) * (1 + is_marked("list_key", key))


def _is_one_item(root: Element, lists: dict[str, list[Element]], best: str, keyword: str) -> bool:
    """Its arrays are then no more than its own variants, pictures or tags."""
    if any(is_marked("list_key", key) for xpath in lists for key in re.findall("'(.*?)'", xpath)[-1:]):
        return False
    if not lists.get(best) or _merit(lists[best]) < 0:
        return not keyword and all(lists.values())
    has_id = any(is_marked("id_key", each.get("class", "")) for each in root)
    if has_id and not keyword and any(is_marked("title_key", each.get("class", "")) for each in root):
        return True
    own = [each for each in root.xpath("*|div/*") if each.tag != "ul"]
    is_priced = any(is_marked("price", each.get("class", "")) for each in own) and _has_title([root])
    return is_priced or (not keyword and sum(len(text_of(each)) for each in lists[best]) < len(text_of(root)) / 2)
