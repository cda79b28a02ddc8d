"""Running a layout on a page."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from monitor.errors import PageError
from monitor.extract.dom import collapse, own_runs, tag_of, text_of
from monitor.extract.page import Element, Page
from monitor.extract.values import Unreadable, Value, read
from monitor.extract.wrapper import Field, Layout, Selector, compile_xpath

LOST = "the field was lost"


class Cell(NamedTuple):
    """One field of one record: its text, and where that stands."""

    text: str
    element: Element
    attribute: str = ""


@dataclass(frozen=True)
class Record:
    values: dict[str, Value]
    raw: dict[str, str | None]
    notes: dict[str, str]  # why a text gave no value


@dataclass(frozen=True)
class Extraction:
    page: Page
    layout: Layout
    rows: dict[Element, dict[str, Cell]]  # by the record's element, in page order

    @cached_property
    def elements(self) -> list[Element]:
        return list(self.rows)

    def column(self, name: str) -> list[Cell | None]:
        return [row.get(name) for row in self.rows.values()]

    def texts(self, name: str) -> list[str]:
        return [cell.text for cell in self.column(name) if cell]

    def records(self, locale: str | None, lost: Collection[str] = ()) -> list[Record]:
        return [self._record(row, locale, lost) for row in self.rows.values()]

    def _record(self, row: dict[str, Cell], locale: str | None, lost: Collection[str]) -> Record:
        record = Record(dict.fromkeys(self.layout.fields), dict.fromkeys(self.layout.fields), dict.fromkeys(lost, LOST))
        for name, cell in row.items():
            record.raw[name] = cell.text
            try:
                record.values[name] = read(self.layout.fields[name].type, cell.text, self.page.base, locale)
            except Unreadable as why:
                record.notes[name] = str(why)
        return record


def extract(layout: Layout, page: Page) -> Extraction:
    fields = {name: field for name, field in layout.fields.items() if not field.lost}
    rows = {
        element: {name: cell for name, field in fields.items() if (cell := find(field, element))}
        for element in select(layout.record, page.root)
    }
    return Extraction(page, layout, {element: row for element, row in rows.items() if row})


def select(selector: Selector, root: Element) -> list[Element]:
    expression = selector.expression
    found = _evaluate(expression, root)
    return [node for node in found if etree.iselement(node) and tag_of(node)] if isinstance(found, list) else []


def find(field: Field, record: Element) -> Cell | None:
    """The field's first match in a record, or None when that has no text."""
    found = _evaluate(field.expression, record)
    if isinstance(found, list):
        if not found:
            return None
        found = found[0]
    cell = _element_cell(field, found) if etree.iselement(found) else _string_cell(found, record)
    text = between(cell.text, field.after, field.before, field.occurrence)
    if field.pattern:
        match = field.pattern.search(text)
        text = (match[min(field.pattern.groups, 1)] or "").strip() if match else ""
    return cell._replace(text=text) if text else None


def between(text: str, after: str | None, before: str | None, occurrence: int = 1) -> str:
    """The text between two delimiters. Without the left one there is none; without the right one it runs on."""
    if after:
        text = "".join(text.split(after, occurrence)[occurrence:])
    if before:
        text = text.partition(before)[0]
    return text.strip()


def _element_cell(field: Field, element: Element) -> Cell:
    attribute = field.attribute
    if field.type == "url" and not attribute:
        attribute = next((name for name in ("href", "src") if element.get(name)), None)
        if not attribute and (inner := element.find(".//a[@href]")) is not None:
            return Cell(collapse(inner.get("href", "")), inner, "href")
        if not attribute and not text_of(element).startswith(("http://", "https://")):
            return Cell("", element)
    if attribute:
        return Cell(collapse(dict(element.attrib).get(attribute, "")), element, attribute)
    if field.run:
        return Cell(next(iter(own_runs(element)[field.run - 1 :]), ""), element)
    left_out = _evaluate(field.without, element) if field.without else []
    return Cell(text_of(element, left_out if isinstance(left_out, list) else ()), element)


def _string_cell(found: object, record: Element) -> Cell:
    if isinstance(found, bool):
        return Cell(str(found).lower(), record)
    if isinstance(found, float):
        return Cell(f"{found:.15g}" if math.isfinite(found) else "", record)
    owner = found.getparent() if isinstance(found, etree._ElementUnicodeResult) else None
    if owner is None or not isinstance(found, etree._ElementUnicodeResult):
        return Cell(collapse(str(found)), record)
    parent = owner.getparent() if found.is_tail else owner
    return Cell(collapse(found), record if parent is None else parent, found.attrname or "")


def _evaluate(expression: str, element: Element) -> object:
    try:
        return compile_xpath(expression)(element)
    except etree.XPathError as error:
        why = str(error).replace("unknown error", "it ran out of memory")  # too much so for libxml2 to word it
        raise PageError(f"the selector {expression[:200]!r} failed on this page: {why}") from None
