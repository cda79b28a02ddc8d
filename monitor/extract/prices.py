"""Telling what a thing costs from the other amounts around it."""

import re
from functools import lru_cache

from monitor.extract.dom import classes
from monitor.extract.page import Element

AMOUNT = re.compile(r"[$€£¥₹] ?\d[\d.,]*|\d[\d.,]*[.,]\d\d\b|\d[\d.,]* ?[€₽]")
_FORMER = "old|was|list|alt|ancien|barre|anterior|antes|vecchio|oud"
_PRICE = "price|preis|prix|precio|prezzo|prijs"
_STRUCK_MARKUP = re.compile(
    r"strik|streich|line-?through|crossed|(?<![a-z])(?:old|was|rrp|uvp|msrp|orig\w*|former|previous|compare)(?![a-z])"
    rf"|(?:{_FORMER})(?:er)?[-_]*(?:{_PRICE})|(?:{_PRICE})[-_]*(?:{_FORMER})(?![a-z])"
)
_STRUCK_RULE = re.compile(r"\.([\w-]+)\s*(?:,[^{}]{0,300})?\{[^{}]{0,300}line-through")
_SIDE_MARKUP = re.compile(
    r"shipping|delivery|postage|versand|instal+ment|monthly|financ|saving|unit[-_]?price|per[-_]?unit|grundpreis"
)
_SIDE_WORDS = re.compile(
    r"\b(?:was|rrp|uvp|msrp|list price|statt|avant|antes|save|off|shipping|delivery|postage|p&p|versand\w*|livraison"
    r"|env[ií]o|spedizione|instal+ments?|payments|raten?|monthly|mtl|mensual\w*|deposit)\b|\d ?[x×] ?\W{0,3}\d"
    r"|(?:/|\b(?:per|pro|par|por|a|je) ) ?\d* ?"
    r"(?:kg|g|l|ml|lb|oz|m[²2]?|unit|count|item|st(?:ück|k)|mo(?:nth|nat|is)?|mes)\b",
    re.I,
)
_HARMLESS = re.compile(r"\b(?:free|kostenlose?r?|gratis) \w+|\w+ (?:gratuite|gratis)|\d+ ?% ?\w*", re.I)
_CENTS = re.compile(r"[.,]?\d\d ?\D{0,3}")


def struck_classes(root: Element) -> frozenset[str]:
    """Those that the page's own style sheets strike out."""
    sheets = (style.text for style in root.iter("style") if style.text and "line-through" in style.text)
    return frozenset(name for sheet in sheets for name in _STRUCK_RULE.findall(sheet))


def is_struck(line: list[Element], names: str, by_style: frozenset[str]) -> bool:
    """The line is an element, those that only wrap it, and the next one around them."""
    styles = " ".join(f"{node.get('style', '')} {' '.join(node.keys())}" for node in line)
    if any(node.tag in ("del", "s", "strike") for node in line) or _STRUCK_MARKUP.search(f"{names} {styles}"):
        return True
    return bool(by_style) and any(not by_style.isdisjoint(classes(node)) for node in line)


@lru_cache(maxsize=8192)
def is_side_amount(text: str, names: str, before: str, after: str) -> bool:
    """A former, shipping, unit or instalment price, a saving, or a part of an amount."""
    lacks_cents = _CENTS.fullmatch(after) and not re.search(r"[.,]\d\d\b", text)
    only_cents = _CENTS.fullmatch(text) and re.search(r"(?<![.,]\d)\d[.,]?$", before)
    if lacks_cents or only_cents or _SIDE_MARKUP.search(names):
        return True
    # A neighbour that holds an amount is another value, with words of its own.
    labels = [label for label in (before, after) if not AMOUNT.search(label)]
    return any(_SIDE_WORDS.search(_HARMLESS.sub("", each)) for each in (text, *labels))
