"""Running a layout on a page."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.amounts import amounts_in, decimal_mark_in
from monitor.extract.cells import Cell, find, select
from monitor.extract.dom import tag_of, text_of
from monitor.extract.lexicon import Lexicon
from monitor.extract.main_price import PriceColumn, main_price_field
from monitor.extract.marks import is_badge, marked_as_ads, without_badges
from monitor.extract.notation import Notation, Unreadable
from monitor.extract.page import Element, Page
from monitor.extract.values import Value, read
from monitor.extract.wrapper import Field, Layout, title_field

LOST = "the field was lost"
_BY_POSITION = re.compile(r"/(?:span|div|p|small|b|em|strong)\[\d+\]$|:nth-(?:of-type|child)\(\d+\)$")
Row = dict[str, Cell]


@dataclass(frozen=True)
class Record:
    values: dict[str, Value]
    raw: dict[str, str | None]
    notes: dict[str, str]  # why a text gave no value
    is_ad: bool = False  # by its mark; no change of it is news


@dataclass(frozen=True)
class Extraction:
    page: Page
    layout: Layout
    rows: dict[Element, Row]  # by the record's element, in page order

    @cached_property
    def elements(self) -> list[Element]:
        return list(self.rows)

    @cached_property
    def ads(self) -> set[Element]:
        return marked_as_ads(self.elements, Lexicon(self.page.keyword)) if len(self.rows) > 1 else set()

    def column(self, name: str) -> list[Cell | None]:
        return [row.get(name) for row in self.rows.values()]

    def texts(self, name: str) -> list[str]:
        return [cell.text for cell in self.column(name) if cell]

    def records(self, locale: str | None, lost: Collection[str] = ()) -> list[Record]:
        language = self.page.root.get("lang", "")
        notations = {name: Notation(locale, language, self._decimal_mark(name)) for name in self.layout.fields}
        return [self._record(element, notations, lost) for element in self.rows]

    def _decimal_mark(self, name: str) -> str | None:
        """As those of a field's amounts show it that can be read only one way."""
        if self.layout.fields[name].type not in ("price", "number"):
            return None
        marks = {decimal_mark_in(amount.digits) for text in self.texts(name) for amount in amounts_in(text)}
        certain = marks - {"", None}
        return certain.pop() if len(certain) == 1 else None

    def _record(self, element: Element, notations: dict[str, Notation], lost: Collection[str]) -> Record:
        fields = self.layout.fields
        record = Record(dict.fromkeys(fields), dict.fromkeys(fields), dict.fromkeys(lost, LOST), element in self.ads)
        for name, cell in self.rows[element].items():
            if name in lost:
                continue
            record.raw[name] = cell.text
            try:
                if cell.note:
                    raise Unreadable(cell.note)
                record.values[name] = read(fields[name].type, cell.text, self.page.base, notations[name])
            except Unreadable as why:
                record.notes[name] = str(why)
        return record


def extract(layout: Layout, page: Page, records: list[Element] | None = None) -> Extraction:
    records = select(layout.record, page.root) if records is None else records
    columns = {name: _column(name, layout, records, page) for name, field in layout.fields.items() if not field.lost}
    rows = {record: {name: cell for name in columns if (cell := columns[name][record])} for record in records}
    if price := main_price_field(layout):
        _drop_slid_prices(list(rows.values()), price)
    return Extraction(page, layout, {record: row for record, row in rows.items() if row})


def _drop_slid_prices(rows: list[Row], price: str) -> None:
    """Where a few records lack a value, a selector that counts elements takes the price in its place."""
    slid = [(row, name) for row in rows for name in row if name != price and row[name] == row.get(price)]
    if len(slid) < len(rows) / 2:
        for row, name in slid:
            del row[name]


def _column(name: str, layout: Layout, records: list[Element], page: Page) -> dict[Element, Cell | None]:
    """An item's state, such as a sale or a badge, is taken into account here, so that it concerns no other item."""
    field = layout.fields[name]
    lexicon = Lexicon(page.keyword)
    cells = {record: find(field, record) for record in records}
    if field.is_whole_text and field.type != "url" and _BY_POSITION.search(str(field)):
        cells = _past_badges(cells, field, lexicon)
    if name == main_price_field(layout):
        prices = PriceColumn(field, cells)
        return {record: prices.current(record) for record in records}
    if name == title_field(layout.fields) and field.is_whole_text:
        for record, cell in cells.items():
            if cell and len(cell.element) and not cell.attribute and cell.element is not record:
                cells[record] = without_badges(cell, lexicon)
    return cells


def _past_badges(cells: dict[Element, Cell | None], field: Field, lexicon: Lexicon) -> dict[Element, Cell | None]:
    """A selector that counts elements is put out by a badge that a few records have before the value."""
    moved: dict[Element, Cell | None] = {}
    counts = [len(parent) for cell in cells.values() if cell and (parent := cell.element.getparent()) is not None]
    for record, cell in cells.items():
        if cell is None or (parent := cell.element.getparent()) is None or len(parent) == min(counts):
            continue
        tag = tag_of(cell.element)
        following = next(cell.element.itersiblings(tag), None)
        earlier = (cell.element, *cell.element.itersiblings(tag, preceding=True))
        if following is not None and any(is_badge(each, lexicon) for each in earlier):
            moved[record] = Cell(text_of(following, amount=field.type == "price"), following)
    return cells | moved if len(moved) < len(cells) / 2 else cells
