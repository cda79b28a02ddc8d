"""Which of the elements that a record selector matches, or nearly matches, are records."""

import re
from dataclasses import replace

from monitor.extract.cells import select
from monitor.extract.records import Extraction
from monitor.extract.suggestions import is_suggestion
from monitor.extract.wrapper import Selector
from monitor.pages.dom import classes
from monitor.pages.lexicon import Lexicon, is_marked
from monitor.pages.page import Element, Page
from monitor.signature.frame import container_digest
from monitor.signature.layout import Signature

_EXACT_CLASS = re.compile(r"@class\s*=\s*(['\"])([^'\"]+)\1")


def matches_of(record: Selector, page: Page, signature: Signature | None) -> list[Element]:
    """A selector that spells out a class attribute also takes a neighbour that has gained a class, such as "sale"."""
    matched = select(record, page.root)
    if not (signature and matched and _EXACT_CLASS.search(record.xpath or "")) or signature.strays:
        return matched
    wider = _EXACT_CLASS.sub(r"contains(concat(' ', @class, ' '), ' \2 ')", record.expression)
    exact = set(matched)
    parents = {each.getparent() for each in matched}

    def is_record(element: Element) -> bool:
        gained = " ".join(set(classes(element)) - set(classes(matched[0])))
        return element in exact or (element.getparent() in parents and not is_marked("suggestion", gained))

    found = list(filter(is_record, select(Selector.model_construct(xpath=wider), page.root)))
    return found if exact.issubset(found) else matched


def without_suggestions(records: list[Element], signature: Signature | None, lexicon: Lexicon) -> list[Element]:
    """A short list may gain a box of suggestions below it, in its own markup."""
    parents = list(dict.fromkeys(record.getparent() for record in records))
    if signature is None or signature.aside or not 1 < len(parents) < 5:
        return records
    new = [parent for parent in parents[1:] if container_digest(parent) not in signature.containers]
    boxes = {parent for parent in new if parent is not None and is_suggestion(parent, lexicon)}
    return [record for record in records if record.getparent() not in boxes]


def without_dividers(extraction: Extraction, signature: Signature | None) -> Extraction:
    """Without headings and messages: table rows of one wide cell, and a few rows that lack nearly everything."""
    if signature is None:
        return extraction
    rows = extraction.rows
    if len(signature.trees[0].children) > 1:
        rows = {record: row for record, row in rows.items() if not _is_one_wide_cell(record)}
    always = {name for name, was in signature.fields.items() if was.profile.fill > 0.98}
    full = {record: row for record, row in rows.items() if len(always & row.keys()) > 1 or len(always) < 3}
    return replace(extraction, rows=full if len(full) > 2 * len(rows) / 3 else rows)


def _is_one_wide_cell(record: Element) -> bool:
    return record.tag == "tr" and bool(record.xpath("self::*[count(*) = 1]/*[@colspan > 1]"))
