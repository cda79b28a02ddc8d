"""Running a layout on a page."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from monitor.extract.cells import Cell, find, select
from monitor.extract.listed import without_hidden
from monitor.extract.main_price import PriceColumn, main_price_field
from monitor.extract.marks import ad_mark, marked_as_ads, past_badges, without_badges
from monitor.extract.wrapper import Layout, title_field
from monitor.fields.field_type import Value
from monitor.fields.notation import Notation, Unreadable
from monitor.fields.number import notation_of
from monitor.fields.price import Price
from monitor.fields.url import Url
from monitor.pages.data.markup import NUMBER
from monitor.pages.lexicon import Lexicon
from monitor.pages.page import Element, Page

LOST = "the field was lost"
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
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
        return marked_as_ads(self.elements, self._lexicon) if len(self.rows) > 1 and not self.page.is_data else set()

    def ad_marks(self) -> Iterator[bool]:
        """For each record, whether it bears an ad's mark. On a site of small ads, all do."""
        is_data, lexicon = self.page.is_data, self._lexicon
        return (not is_data and ad_mark(record, lexicon) is not None for record in self.rows)

    @property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.page.keyword, self.page.root.get("lang", ""))

    def column(self, name: str) -> list[Cell | None]:
        return [row.get(name) for row in self.rows.values()]

    def texts(self, name: str) -> list[str]:
        return [cell.text for cell in self.column(name) if cell]

    def without(self, titles: Collection[str]) -> "Extraction":
        name = title_field(self.layout.fields)
        kept = {record: row for record, row in self.rows.items() if not (name in row and row[name].text in titles)}
        return replace(self, rows=kept)

    def records(self, locale: str | None, lost: Collection[str] = ()) -> list[Record]:
        notations = {
            name: notation_of(self.page, self.texts(name) if field.is_number else (), locale)
            for name, field in self.layout.fields.items()
        }
        return [self._record(element, notations, lost) for element in self.rows]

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
                if fields[name].is_number and _is_exact(cell):
                    record.values[name] = json.loads(cell.text)
                else:
                    record.values[name] = fields[name].kind.read(cell.text, notations[name])
            except Unreadable as why:
                record.notes[name] = str(why)
        return record


def _is_exact(cell: Cell) -> bool:
    """A number of JSON, whose point is a decimal one in any locale."""
    return cell.element.get(NUMBER) is not None and bool(_JSON_NUMBER.fullmatch(cell.text))


def extract(layout: Layout, page: Page, records: list[Element] | None = None) -> Extraction:
    records = without_hidden(select(layout.record, page.root), page) if records is None else records
    columns = {name: _column(name, layout, records, page) for name, field in layout.fields.items() if not field.lost}
    rows = {record: {name: cell for name in columns if (cell := columns[name][record])} for record in records}
    if not page.is_data and (price := main_price_field(layout)):
        _drop_slid_prices(list(rows.values()), price)
    return Extraction(page, layout, {record: row for record, row in rows.items() if row})


def _unless_zero(price: Cell | None) -> Cell | None:
    """Data has a zero where a page would say "sold out" or "on request"."""
    return price._replace(note="zero stands for no price here") if price and not price.text.strip("0.") else price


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
    if page.is_data:  # which has no badges, and a key of its own for each amount
        return {record: _unless_zero(cell) if field.is_a(Price) else cell for record, cell in cells.items()}
    if field.is_whole_text and not field.is_a(Url):
        cells |= past_badges(cells, field, lexicon)
    if name == main_price_field(layout):
        prices = PriceColumn(field, cells)
        return {record: prices.current(record) for record in records}
    if name == title_field(layout.fields) and field.is_whole_text:
        cells |= without_badges(cells, lexicon)
    return cells
