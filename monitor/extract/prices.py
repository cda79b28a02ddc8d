"""Telling what a thing costs from the other amounts around it."""

import re
from functools import lru_cache

from monitor.extract.dom import names_of, style_of
from monitor.extract.lexicon import is_marked
from monitor.extract.page import Element
from monitor.extract.price_text import ROLES, role_in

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
