"""Telling what a thing costs from the other amounts around it."""

import re
from functools import lru_cache

from monitor.fields.amounts import amounts_in, money_in
from monitor.fields.price import ROLES, role_in
from monitor.pages.dom import collapse, names_of, style_of, text_of
from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element

STRUCK = "struck"
AMOUNT = re.compile(r"[$€£¥₹] ?\d[\d.,]*|\d[\d.,]*[.,]\d\d\b|\d[\d.,]* ?[€₽]")
_CENTS = re.compile(r"[.,]?\d\d ?\D{0,3}")


def is_struck(element: Element) -> bool:
    if element.tag in ("del", "s", "strike") or "line-through" in style_of(element):
        return True
    return is_marked("struck", names_of(element)) or is_marked("struck", " ".join(element.keys()))


@lru_cache(maxsize=8192)
def role_by_markup(names: str) -> str:
    return next((role for role in ROLES if is_marked(role, names)), "")


@lru_cache(maxsize=8192)
def is_side_amount(text: str, names: str, before: str, after: str) -> bool:
    """A former, shipping, unit or instalment price, a saving, or a part of an amount."""
    lacks_cents = _CENTS.fullmatch(after) and not re.search(r"[.,]\d\d\b", text)
    only_cents = _CENTS.fullmatch(text) and re.search(r"(?<![.,]\d)\d[.,]?$", before)
    if lacks_cents or only_cents or role_by_markup(names):
        return True
    # A neighbour that holds an amount is another value, with words of its own.
    labels = [label for label in (before, after) if not AMOUNT.search(label)]
    return any(map(role_in, (text, *labels)))


@lru_cache(maxsize=16384)
def count_amounts(text: str) -> int:
    money = money_in(text)
    return sum(each in money or each.has_cents for each in amounts_in(text))


def label_before(element: Element) -> str:
    previous = element.getprevious()
    parent = element.getparent()
    if previous is None:
        label = "" if parent is None else collapse(parent.text or "")
    else:
        is_label = previous.tag in ("span", "small", "label", "dt", "th", "b", "strong", "em")
        label = collapse(previous.tail or "") or (text_of(previous) if is_label else "")
    return label if len(label) <= 25 and not count_amounts(label) else ""
