"""Currencies, by the signs, codes and names that their countries use."""

import unicodedata
from functools import cache, lru_cache

from monitor.fields import cldr
from monitor.pages.lexicon import listed

_LONGEST = 10


def currency_before(text: str, end: int) -> str | None:
    """The one that ends the text up to this place."""
    return _trailing(text[max(0, end - _LONGEST - 3) : end].rstrip("-− ").removesuffix("."))


@lru_cache(maxsize=8192)
def _trailing(head: str) -> str | None:
    for start in range(len(head)):
        if not splits_a_word(head, start) and _is_currency(head[start:]):
            return head[start:]
    return None


def currency_after(text: str, start: int) -> str | None:
    """The one that begins the text from this place."""
    return _leading(text[start : start + _LONGEST + 1])


@lru_cache(maxsize=8192)
def _leading(tail: str) -> str | None:
    for end in range(len(tail), 0, -1):
        if not splits_a_word(tail, end) and _is_currency(tail[:end]):
            return tail[:end]
    return None


def splits_a_word(text: str, place: int) -> bool:
    """Scripts from Thai on have no spaces between words."""
    return 0 < place < len(text) and all(each.isalpha() and each < "\u0e00" for each in text[place - 1 : place + 1])


def is_unmistakable(currency: str) -> bool:
    """Not so a sign that is also a letter, a unit or an English word: R, KM, pounds."""
    if not currency.isascii():
        return len(currency) > 1 or not currency.isalpha() or currency >= "\u0e00"
    if currency.isupper() and currency.isalpha():
        return len(currency) == 3 or currency in ("RM", "TL")
    return "$" in currency or currency.lower().startswith("eur") or len(currency) <= 3


def codes_of(currency: str) -> set[str]:
    """The ISO codes that it may stand for. There are none for a sign that CLDR does not have."""
    signs = cldr.table("signs")
    codes = signs.get(currency) or listed("currencies").get(currency) or cldr.table("names").get(currency.lower())
    if not codes:
        codes = "" if currency[-1].isalpha() else signs.get(currency[-1], "")
    return set(codes.split())


def are_same_currency(a: str, b: str) -> bool:
    """A code matches its sign: € is EUR, and $ may be any dollar."""
    return a == b or not codes_of(a).isdisjoint(codes_of(b))


def _is_currency(word: str) -> bool:
    if word in _signs() or word.lower() in cldr.table("names"):
        return True
    # Any other sign, with up to three capitals for its country.
    has_sign = unicodedata.category(word[-1]) == "Sc" and len(word) <= 4
    return has_sign and all("A" <= letter <= "Z" for letter in word[:-1])


@cache
def _signs() -> frozenset[str]:
    return frozenset([*cldr.table("signs"), *listed("currencies")])
