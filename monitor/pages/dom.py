"""Small questions about elements."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from lxml import etree

from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element
from monitor.pages.style_sheets import FROM_SHEET

T = TypeVar("T")
UNSHOWN = frozenset({"script", "style", "noscript", "template"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
HIGHLIGHTS = frozenset({"b", "strong", "em", "i", "mark", "u", "wbr"})
_BLOCKS = HEADINGS | {"div", "p", "li", "dt", "dd", "td", "th", "tr", "section", "article", "header", "footer"}
_BREAK = "\x1f"  # between two elements' texts; it counts as white space, and no page has it
_NUMBERS_APART = re.compile(r"(?<=\d)[^\S\x1f]*+\x1f\s*+(?=\d)")
NAMING_ATTRIBUTES = ("class", "id", "itemprop", "role", "rel", "property", "name", "headers", "slot")
_NAMING_DATA = re.compile(r"data-.*(?:test|qa|cy|component|type|role|label|title|field|name|automation|translation)")
_MAY_HIDE = frozenset({"hidden", "style", FROM_SHEET})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def tag_of(element: Element) -> str:
    """The element's name, or "" for a comment."""
    tag = element.tag
    return tag if isinstance(tag, str) else ""


def children(element: Element) -> list[Element]:
    return [child for child in element.iterchildren(etree.Element) if child.tag not in UNSHOWN]


def lineage(element: Element, top: Element | None = None) -> Iterator[Element]:
    """The element and its ancestors, nearest first, stopping short of top."""
    current: Element | None = element
    while current is not None and current is not top:
        yield current
        current = current.getparent()


def is_row(element: Element) -> bool:
    """Return whether it is a row of a table, or of a grid that is made of other elements."""
    return element.tag == "tr" or element.get("role") == "row"


def is_cell(element: Element) -> bool:
    return element.tag in ("td", "th") or element.get("role") in ("cell", "gridcell", "rowheader", "columnheader")


def is_header_cell(element: Element) -> bool:
    return element.tag == "th" or element.get("role") == "columnheader"


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def names_of(element: Element) -> str:
    return _names(tuple(element.items()))


@lru_cache(maxsize=16384)
def _names(attributes: tuple[tuple[str, str], ...]) -> str:
    return " ".join(value[:120] for name, value in attributes if is_naming(name))


@lru_cache(maxsize=1024)
def is_naming(attribute: str) -> bool:
    return attribute in NAMING_ATTRIBUTES or bool(_NAMING_DATA.match(attribute))


def style_of(element: Element) -> str:
    return element.get("style", "") + element.get(FROM_SHEET, "")


def is_hidden(element: Element) -> bool:
    if _MAY_HIDE.isdisjoint(element.keys()):  # which is one call, and nearly always so
        return False
    style = style_of(element)
    return element.get("hidden") is not None or bool(style and _HIDING_STYLE.search(style))


def is_disabled(element: Element) -> bool:
    return any(
        node.get("disabled") is not None
        or node.get("aria-disabled") == "true"
        or re.search(r"(?:^|[ _-])disabled(?: |$)", node.get("class", ""))
        for node in list(lineage(element))[:2]
    )


def collapse(text: str) -> str:
    return " ".join(text.split())


def text_of(element: Element, without: Collection[Element] = (), amount: bool = False) -> str:
    """The text a reader sees, white space collapsed."""
    return _Text(without, amount).of(element) if len(element) else collapse(element.text or "")


def is_for_screen_readers(element: Element) -> bool:
    return is_marked("for_screen_readers", element.get("class", ""))


def _is_hidden_in_amount(element: Element) -> bool:
    """An amount cannot afford a stray digit, so there a class that usually hides is enough."""
    return is_hidden(element) or is_marked("hidden", element.get("class", ""))


class _Text:
    def __init__(self, without: Collection[Element], is_amount: bool) -> None:
        self._without = without
        self._is_amount = is_amount
        self._is_hidden = _is_hidden_in_amount if is_amount else is_hidden
        self._parts: list[str] = []

    def of(self, element: Element) -> str:
        self._gather(element)
        text = "".join(self._parts)
        # In an amount, a mere space between two numbers might group the thousands of one.
        return collapse(_NUMBERS_APART.sub(" | ", text) if self._is_amount else text)

    def _gather(self, element: Element) -> None:
        parts = self._parts
        parts.append(element.text or "")
        for child in element:
            tag = child.tag
            if tag == "br" or child in self._without:
                parts.append(_BREAK)
            elif isinstance(tag, str) and tag not in UNSHOWN and not self._is_hidden(child):
                if tag in _BLOCKS:
                    parts.append(_BREAK)
                    self._gather(child)
                    parts.append(_BREAK)
                else:
                    parts.append(self._before_digits(child))
                    self._gather(child)
            parts.append(child.tail or "")

    def _before_digits(self, element: Element) -> str:
        """Digits that only meet in the markup are two numbers, or an amount and its raised cents."""
        text = element.text or " "
        if not text[0].isdigit() or (element.tag in HIGHLIGHTS and not self._is_amount):
            return ""
        before = "".join(self._parts[-8:])[-16:]
        if not before[-1:].isdigit():
            return ""
        is_cents = element.tag == "sup" or is_marked("cents", element.get("class", ""))
        beside = before + (element.tail or "")[:3] + text[2:5]
        is_amount = self._is_amount or any(unicodedata.category(each) == "Sc" for each in beside)
        if not (is_cents and is_amount and re.match(r"\d\d(?!\d)", text)):
            return _BREAK
        return "," if re.search(r"\.\d{3}$", before) else "."


def own_runs(element: Element) -> list[str]:
    """The stretches of an element's own text, highlighting included, that its other children divide."""
    runs = [element.text or ""]
    for child in element:
        if child.tag in HIGHLIGHTS:
            runs[-1] += "".join(child.itertext())
        elif tag_of(child):
            runs.append("")
        runs[-1] += child.tail or ""
    return [text for run in runs if (text := collapse(run))]


def shown_texts(element: Element, without: Collection[Element] = ()) -> Iterator[tuple[Element, str]]:
    """Each piece of text that is not blank, with the element it stands in."""
    left_out = {node for each in without for node in each.iter()}
    for node in element.iter():
        if node in left_out and node not in without:
            continue
        if node.text and node.tag not in UNSHOWN and node not in left_out and (text := collapse(node.text)):
            yield node, text
        if node.tail and node is not element and (text := collapse(node.tail)):
            parent = node.getparent()
            assert parent is not None
            yield parent, text


def innermost(element: Element, text: str) -> Element:
    """The deepest element inside that still holds all of the text, highlighting aside."""
    while True:
        inner = next((child for child in children(element) if text in text_of(child)), None)
        if inner is None or inner.tag in HIGHLIGHTS:
            return element
        element = inner


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most count items, evenly spaced."""
    return (
        list(items) if len(items) <= count else [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]
    )
