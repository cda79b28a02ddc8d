"""Where a value stands: its markup, its labels, and what those say about it."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from lxml import etree

from monitor.extract.cells import Cell
from monitor.extract.shapes import words_of
from monitor.fields import price_roles
from monitor.pages.dom import (
    HEADINGS,
    HIGHLIGHTS,
    UNSHOWN,
    children,
    collapse,
    innermost,
    is_cell,
    is_header_cell,
    is_hidden,
    lineage,
    names_of,
    tag_of,
    text_of,
)
from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element

_LONGEST_LABEL = 40
_FIRST_ROWS = "(thead/tr | tbody/tr | tr)[position() <= 3]"
_FIRST_ROWS_OF_A_GRID = "descendant::*[@role='row'][position() <= 3]"


class Setting(NamedTuple):
    link: float
    link_length: float  # of the link's text, as a logarithm
    heading: float
    top_heading: float
    hidden: float
    struck: float
    parts: float  # how many elements with text it holds, as a logarithm
    borrowed: float  # the share of its text that is theirs
    cell: float  # it fills a table cell


class Place(NamedTuple):
    setting: Setting
    markup: frozenset[str]  # the words that name the element and those that only wrap it
    context: frozenset[str]  # the words that name the elements around those
    path: frozenset[str]
    header: str
    before: str
    after: str
    names: str


def words_naming(elements: Iterable[Element]) -> frozenset[str]:
    return frozenset().union(*map(words_of, map(names_of, elements)))


class Surroundings:
    """Answers for the elements of one page, each worked out once."""

    def __init__(self) -> None:
        self._texts: dict[Element, str] = {}
        self._places: dict[tuple[Element, Element], Place] = {}
        self._standings: dict[Element, tuple[int, int, int]] | None = None
        self._headers: dict[Element, list[str]] = {}

    def text(self, element: Element) -> str:
        if (text := self._texts.get(element)) is None:
            text = self._texts[element] = text_of(element)
        return text

    def place(self, element: Element, record: Element) -> Place:
        if (place := self._places.get((element, record))) is None:
            place = self._places[element, record] = self._place(element, record)
        return place

    def standing(self, element: Element, page: Element) -> dict[str, float]:
        """On a page about one item: how far it is from the main heading, and how many like it come before and after."""
        if self._standings is None:
            self._standings = _standings(page)
        distance, earlier, alike = self._standings.get(element, (0, 0, 1))
        return {
            "below_heading": math.log1p(max(distance, 0) / 50),
            "above_heading": math.log1p(max(-distance, 0) / 50),
            "earlier": math.log1p(earlier),
            "alike": math.log(alike),
        }

    def labels(self, cell: Cell, place: Place) -> tuple[str, str]:
        """The text just before and just after the value."""
        whole = self.text(cell.element)
        if cell.attribute:
            return whole[:_LONGEST_LABEL], ""
        before, found, after = whole.partition(cell.text)
        if found and (before or after):
            return before[-_LONGEST_LABEL:], after[:_LONGEST_LABEL]
        return place.before, place.after

    def side_prices(self, cells: Sequence[tuple[Cell, Element]]) -> list[bool]:
        """Return for each cell, in its record, whether its amount is not what the thing costs."""
        places = [self.place(cell.element, record) for cell, record in cells]
        neighbours = Counter(_wording(text) for place in places for text in {place.before, place.after})
        # A text that differs from record to record is another value, whatever its words.
        values = {wording for wording, count in neighbours.items() if count == 1 and len(cells) > 2}
        return [self._is_side_price(cell, record, values) for cell, record in cells]

    def _is_side_price(self, cell: Cell, record: Element, values: Container[str]) -> bool:
        amounts = price_roles.AMOUNT.findall(cell.text)
        if amounts and len(cell.element) and not cell.attribute:
            cell = Cell(amounts[0], innermost(cell.element, amounts[0]))
        place = self.place(cell.element, record)
        before, after = self.labels(cell, place)
        before, after = (
            "" if _wording(text) in values else text for text in (before or place.before, after or place.after)
        )
        return (
            len(amounts) > 1
            or bool(place.setting.struck)
            or price_roles.is_side_amount(cell.text, place.names, before, after)
        )

    def _place(self, element: Element, record: Element) -> Place:
        text = self.text(element)
        line = list(lineage(element, record))[:12] or [record]
        wrapping = 1
        while wrapping < len(line) and len(self.text(line[wrapping])) <= len(text):
            wrapping += 1
        near = line[:wrapping]
        inner = [child for child in children(element) if self.text(child)]
        parts = [child for child in inner if child.tag not in HIGHLIGHTS]
        tags = [tag_of(node) for node in line]
        link = next((node for node in (*line, record) if node.tag == "a"), None)
        table_cell = next(filter(is_cell, line), None)
        names = " ".join(map(names_of, near)).lower()
        setting = Setting(
            link=link is not None,
            link_length=0 if link is None else math.log1p(len(self.text(link))),
            heading=not HEADINGS.isdisjoint(tags) or any(child.tag in HEADINGS for child in inner),
            top_heading="h1" in tags,
            hidden=any(map(is_hidden, line)),
            struck=any(map(price_roles.is_struck, line[: wrapping + 1])) or is_marked("former_price", names),
            parts=math.log1p(len(parts)),
            borrowed=sum(len(self.text(child)) for child in parts) / len(text) if len(parts) > 1 and text else 0,
            cell=table_cell in near,
        )
        path = {f"={tags[0]}", *tags[:4], *(f"{a}<{b}" for a, b in itertools.pairwise(tags))}
        header = "" if table_cell is None else self._header(table_cell)
        before, after = self._neighbours(near[-1]) if near[-1] is not record else ("", "")
        context = words_naming(line[wrapping : wrapping + 3])
        return Place(setting, words_naming(near + inner[:2]), context, frozenset(path), header, before, after, names)

    def _neighbours(self, element: Element) -> tuple[str, str]:
        parent = element.getparent()
        if parent is None or (is_cell(element) and len(parent) > 2):
            return "", ""
        before = after = ""
        for sibling in element.itersiblings(preceding=True):
            if before := collapse(sibling.tail or "") or self._shown(sibling):
                break
        after = collapse(element.tail or "")
        for sibling in element.itersiblings():
            if after := after or self._shown(sibling) or collapse(sibling.tail or ""):
                break
        before = before or collapse(parent.text or "")
        return before if len(before) <= _LONGEST_LABEL else "", after if len(after) <= _LONGEST_LABEL else ""

    def _shown(self, element: Element) -> str:
        return "" if element.tag in UNSHOWN else self.text(element)

    def headers(self, element: Element) -> list[str]:
        """Of each column of the table that it stands in."""
        table = next(filter(_is_table, element.iterancestors()), None)
        if table is not None and table not in self._headers:
            self._headers[table] = self._headers_of(table)
        return [] if table is None else self._headers[table]

    def _header(self, cell: Element) -> str:
        column = sum(_span(earlier) for earlier in cell.itersiblings("*", preceding=True) if is_cell(earlier))
        return next(iter(self.headers(cell)[column:]), "")

    def _headers_of(self, table: Element) -> list[str]:
        for row in table.xpath(_FIRST_ROWS if table.tag == "table" else _FIRST_ROWS_OF_A_GRID):
            cells = children(row)
            texts = [self.text(cell) for cell in cells]
            marked = all(map(is_header_cell, cells)) or row.getparent().tag == "thead"
            looks_it = all(len(text) <= 30 for text in texts) and not re.search(r"\d", "".join(texts))
            if sum(map(bool, texts)) > 1 and (marked or looks_it):
                return [text[:60] for cell, text in zip(cells, texts) for _ in range(_span(cell))]
        return []


def _standings(page: Element) -> dict[Element, tuple[int, int, int]]:
    offsets: dict[Element, int] = {}
    kinds: defaultdict[tuple[object, ...], list[Element]] = defaultdict(list)
    offset = 0
    for element in page.iter(etree.Element):
        offsets[element] = offset
        if element.tag not in UNSHOWN:
            offset += len((element.text or "").strip()) + len((element.tail or "").strip())
        parent = element.getparent()
        kinds[element.tag, element.get("class"), parent is not None and (parent.tag, parent.get("class"))].append(
            element
        )
    title = page.findtext(".//title") or ""
    headings = {heading: text for heading in page.iter("h1") if len(text := text_of(heading)) > 3}
    main = max(
        headings, key=lambda each: (len(words_of(headings[each]) & words_of(title)), -offsets[each]), default=page
    )
    origin = offsets[main]
    return {
        element: (offsets[element] - origin, earlier, len(alike))
        for alike in kinds.values()
        for earlier, element in enumerate(alike)
    }


def _wording(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _is_table(element: Element) -> bool:
    return element.tag == "table" or element.get("role") in ("table", "grid", "treegrid")


def _span(cell: Element) -> int:
    span = cell.get("colspan", "")
    return int(span) if span.isdecimal() and len(span) < 3 else 1
