"""Marks that a site puts on single records: that one is an ad, is new or is on sale."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from monitor.extract.cells import Cell, select
from monitor.extract.wrapper import Field
from monitor.fields.amounts import money_in
from monitor.fields.price import Price
from monitor.pages.dom import (
    HIGHLIGHTS,
    children,
    is_for_screen_readers,
    is_hidden,
    names_of,
    shown_texts,
    spread,
    tag_of,
    text_of,
)
from monitor.pages.lexicon import Lexicon, is_marked
from monitor.pages.page import Element

_BY_POSITION = re.compile(r"/(?:span|div|p|small|b|em|strong)\[\d+\]$|(?:span|div|p):nth-of-type\(\d+\)$")
_LONGEST = 24  # characters of a label


def marked_as_ads(records: Sequence[Element], lexicon: Lexicon) -> set[Element]:
    """A mark that nearly all have, as on a site of small ads, sets none apart."""
    marks = {record: mark for record in records if (mark := ad_mark(record, lexicon)) is not None}
    by_markup = [record for record, mark in marks.items() if mark is record]
    if len(by_markup) > len(records) / 2:
        marks = {record: mark for record in records if (mark := _ad_label(record, lexicon)) is not None}
    if not marks or len(marks) > max(3, 0.75 * len(records)):
        return set()
    others = [Counter(map(_slot, record.iter("*"))) for record in spread([r for r in records if r not in marks], 9)]
    ads = {record for record, mark in marks.items() if mark is record or not _is_column_value(mark, record, others)}
    return ads if others else set()


def ad_mark(record: Element, lexicon: Lexicon) -> Element | None:
    return record if is_marked("ad", names_of(record)) else _ad_label(record, lexicon)


def _ad_label(record: Element, lexicon: Lexicon) -> Element | None:
    for element, text in shown_texts(record):
        is_label = len(text) < _LONGEST and lexicon.is_label("ad", text) and len(text_of(element)) < _LONGEST
        if is_label and not is_hidden(element) and not _is_in_sentence(element):
            return element
    return None


def _is_in_sentence(element: Element) -> bool:
    """A highlight is a word of the text around it."""
    parent = element.getparent()
    if parent is None or element.tag not in HIGHLIGHTS or element.get("class"):
        return False
    return any((text or "").strip() for text in (parent.text, *(child.tail for child in parent)))


def _is_column_value(label: Element, record: Element, others: Sequence[Counter[Hashable]]) -> bool:
    """It stands where the other records have a value of their own."""
    slot = _slot(label)
    count = sum(_slot(each) == slot for each in record.iter("*"))
    return sum(other[slot] >= count for other in others) > 0.8 * len(others)


def _slot(element: Element) -> Hashable:
    parent = element.getparent()
    if parent is None or not (element.text or "").strip():
        return None
    cell = next((each for each in (element, parent) if each.tag == "td"), None)
    column = None if cell is None else sum(1 for _ in cell.itersiblings("td", preceding=True))
    return tag_of(element), element.get("class"), tag_of(parent), column


def without_badges(titles: Mapping[Element, Cell | None], lexicon: Lexicon) -> dict[Element, Cell]:
    """The titles that have a label such as "New" at either end, or text that only screen readers are given."""
    cells = {r: cell for r, cell in titles.items() if cell and len(cell.element) and cell.element is not r}
    badges = {record: _badges_in(cell, lexicon) for record, cell in cells.items() if not cell.attribute}
    # What most titles have, each in words of its own, is a part of them, such as a brand.
    is_part = len({text_of(each[0]) for each in badges.values() if each}) > max(2, len(titles) / 2)
    plain = {}
    for record, found in badges.items():
        element = cells[record].element
        left_out = [*filter(is_for_screen_readers, element.iterdescendants("*")), *(() if is_part else found)]
        if left_out and len(text := text_of(element, left_out)) > 3:
            plain[record] = cells[record]._replace(text=text)
    return plain


def _badges_in(cell: Cell, lexicon: Lexicon) -> list[Element]:
    badges: list[Element] = []
    element = cell.element
    while inner := [child for child in children(element) if text_of(child) and not is_for_screen_readers(child)]:
        edges = [inner[0]] * (not (element.text or "").strip()) + [inner[-1]] * (not (inner[-1].tail or "").strip())
        badges += [edge for edge in edges if is_badge(edge, lexicon)]
        rest = [child for child in inner if child not in badges]
        if len(rest) != 1:
            break
        element = rest[0]
    return badges


def past_badges(cells: Mapping[Element, Cell | None], field: Field, lexicon: Lexicon) -> dict[Element, Cell]:
    """The right cells of the records in which a badge has got in the way of a selector that names no class."""
    found = {record: cell for record, cell in cells.items() if cell and not cell.attribute}
    places = {record: _place(cell.element) for record, cell in found.items()}
    counts = Counter(places.values())
    is_counted = bool(_BY_POSITION.search(str(field)))
    if len(found) < 3 or not (len(counts) > 1 or is_counted):
        return {}
    usual = counts.most_common(1)[0][0]
    fewest = min(len(_siblings(cell.element)) for cell in found.values())
    moved = {}
    for record, cell in found.items():
        match = cell.element
        later = []
        if is_counted and len(siblings := _siblings(match)) > fewest:
            at = siblings.index(match)
            later = siblings[at + 1 :] if any(is_badge(each, lexicon) for each in siblings[: at + 1]) else []
        elif not is_counted and places[record] != usual and not (field.is_a(Price) and money_in(cell.text)):
            later = [each for each in select(field, record) if _place(each) == usual]
        if later and (text := field.kind.text_of(later[0], ())):
            moved[record] = Cell(text, later[0])
    return moved


def _place(element: Element) -> Hashable:
    parent = element.getparent()
    return tag_of(element), element.get("class"), None if parent is None else tag_of(parent)


def _siblings(element: Element) -> list[Element]:
    parent = element.getparent()
    return [element] if parent is None else list(parent.iterchildren(tag_of(element)))


def is_badge(element: Element, lexicon: Lexicon) -> bool:
    text = text_of(element)
    if len(text) >= _LONGEST or text.endswith(":"):
        return False
    # A search may highlight words that are only related to the keyword.
    if element.tag in HIGHLIGHTS and not element.get("class") and lexicon.keywords:
        return lexicon.is_label("badge", text) and text.isupper()
    return lexicon.is_label("badge", text) or lexicon.is_label("ad", text) or is_marked("badge", names_of(element))
