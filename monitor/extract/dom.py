"""Small questions about elements."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from lxml import etree

from monitor.extract.page import Element

T = TypeVar("T")
UNSHOWN = frozenset({"script", "style", "noscript", "template"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
HIGHLIGHTS = frozenset({"b", "strong", "em", "i", "mark", "u", "wbr"})
_BLOCKS = HEADINGS | {"div", "p", "li", "dt", "dd", "td", "th", "tr", "section", "article", "header", "footer"}
_CENTS = re.compile("cents|fraction|decimal|pence", re.I)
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


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def is_hidden(element: Element) -> bool:
    style = element.get("style")
    return element.get("hidden") is not None or (style is not None and bool(_HIDING_STYLE.search(style)))


def collapse(text: str) -> str:
    return " ".join(text.split())


def text_of(element: Element, without: Collection[Element] = ()) -> str:
    """The text a reader sees, white space collapsed."""
    parts: list[str] = []
    _gather(element, without, parts)
    return collapse("".join(parts))


def _gather(element: Element, without: Collection[Element], parts: list[str]) -> None:
    parts.append(element.text or "")
    for child in element:
        if child.tag == "br" or child in without:
            parts.append(" ")
        elif child.tag not in UNSHOWN:
            is_block = child.tag in _BLOCKS
            if is_block or ((child.text or " ")[0].isdigit() and child.tag not in HIGHLIGHTS):
                parts.append(" " if is_block else _between_digits(parts, child))
            _gather(child, without, parts)
            if is_block:
                parts.append(" ")
        parts.append(child.tail or "")


def _between_digits(parts: list[str], element: Element) -> str:
    """Digits that only meet in the markup are two numbers, or an amount and its raised cents."""
    before = "".join(parts[-6:])[-16:]
    if not before[-1:].isdigit():
        return ""
    is_cents = element.tag == "sup" or bool(_CENTS.search(element.get("class", "")))
    is_amount = any(sign in before + (element.tail or "")[:3] + (element.text or "")[2:5] for sign in "$€£¥₹")
    return "." if is_cents and is_amount and re.match(r"\d\d(?!\d)", element.text or "") else " "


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


def shown_texts(element: Element) -> Iterator[tuple[Element, str]]:
    """Each piece of text that is not blank, with the element it stands in."""
    for node in element.iter():
        if node.text and node.tag not in UNSHOWN and (text := collapse(node.text)):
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
