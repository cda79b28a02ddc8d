"""Running one selector."""

import math
from typing import NamedTuple

from lxml import etree

from monitor.errors import PageError
from monitor.extract.item.item_page import fact_of
from monitor.extract.main_text import heading_of, main_text, text_in
from monitor.extract.wrapper import Field, Selector, compile_xpath
from monitor.fields.url import Url
from monitor.pages.dom import collapse, is_hidden, own_runs, tag_of, text_of
from monitor.pages.page import Element


class Cell(NamedTuple):
    """One field of one record: its text, and where that stands."""

    text: str
    element: Element
    attribute: str = ""
    note: str = ""  # why it is no value, whatever the text says


def select(selector: Selector, root: Element) -> list[Element]:
    expression = selector.expression
    found = _evaluate(expression, root)
    return [node for node in found if etree.iselement(node) and tag_of(node)] if isinstance(found, list) else []


def find(field: Field, record: Element) -> Cell | None:
    """The field's first match in a record that is not hidden, or None when that has no text."""
    if field.item in ("heading", "text"):
        text = heading_of(record) if field.item == "heading" else _page_text(field, record)
        return Cell(text, record) if text else None
    if field.item:
        fact = fact_of(record, field.item)
        return Cell(fact.text, fact.element) if fact else None
    found = _evaluate(field.expression, record)
    if isinstance(found, list):
        reads_text = not field.is_a(Url) and not field.attribute
        found = next((each for each in found if not (reads_text and _is_out_of_sight(each, record))), None)
    if found is None:
        return None
    cell = _element_cell(field, found) if etree.iselement(found) else _string_cell(found, record)
    text = between(cell.text, field.after, field.before, field.occurrence)
    if field.pattern:
        match = field.pattern.search(text)
        text = (match[min(field.pattern.groups, 1)] or "").strip() if match else ""
    return cell._replace(text=text) if text else None


def _page_text(field: Field, root: Element) -> str:
    without = set(select(Selector.model_construct(xpath=field.without), root)) if field.without else set()
    if field.xpath == ".":
        return between(main_text(root, without), field.after, field.before, field.occurrence)
    found = _evaluate(field.expression, root)
    matches = found if isinstance(found, list) else [found]
    strings = (_string_cell(each, root).text for each in matches if not etree.iselement(each))
    text = text_in((each for each in matches if etree.iselement(each) and each not in without), without)
    return between("\n".join(filter(None, [text, *strings])), field.after, field.before, field.occurrence)


def between(text: str, after: str | None, before: str | None, occurrence: int = 1) -> str:
    """The text between two delimiters. Without the left one there is none; without the right one it runs on."""
    if after:
        text = "".join(text.split(after, occurrence)[occurrence:])
    if before:
        text = text.partition(before)[0]
    return text.strip()


def _is_out_of_sight(match: object, record: Element) -> bool:
    """A hidden panel with more in it, such as a closed tab, is there to be opened, so its values count."""
    if not etree.iselement(match) or match is record:
        return False
    parent = match.getparent()
    is_wrapped = parent is not None and parent is not record and len(parent) == 1
    return is_hidden(match) or (is_wrapped and parent is not None and is_hidden(parent))


def _element_cell(field: Field, element: Element) -> Cell:
    attribute = field.attribute
    if field.is_a(Url) and not attribute:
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
    return Cell(field.kind.text_of(element, left_out if isinstance(left_out, list) else ()), element)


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
