"""Typed values. What cannot be read with certainty is refused with a reason, never guessed."""

import re
from collections.abc import Iterable
from typing import Literal
from urllib.parse import urljoin, urlsplit

from monitor.extract.amounts import amounts_in, decimal_mark_in
from monitor.extract.dates import read_date
from monitor.extract.notation import Notation, Unreadable
from monitor.extract.page import Page
from monitor.extract.price_text import read_price
from monitor.extract.stock import read_stock

FieldType = Literal["text", "url", "number", "price", "date", "stock"]
_PLAIN_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:/[\w%~-][\w%~.-]*)*/?", re.ASCII)
Value = str | bool | int | float | None


def notation_of(page: Page, amounts: Iterable[str], locale: str | None) -> Notation:
    """Those of a column's amounts that can be read in only one way show how to read the others."""
    marks = {decimal_mark_in(each.digits) for text in amounts for each in amounts_in(text)} - {"", None}
    language = next(page.root.iter("html"), page.root).get("lang", "")
    return Notation(locale, language, marks.pop() if len(marks) == 1 else None)


def read(kind: FieldType, text: str, base: str, notation: Notation) -> Value:
    match kind:
        case "text":
            return text
        case "url":
            return read_url(text, base)
        case "number":
            return read_number(text, notation)
        case "price":
            return read_price(text, notation)
        case "date":
            return read_date(text, notation)
        case "stock":
            return read_stock(text)


def value_or_none(kind: FieldType, text: str, notation: Notation, base: str = "") -> Value:
    try:
        return read(kind, text, base, notation)
    except Unreadable:
        return None


def is_readable(kind: FieldType, text: str, notation: Notation) -> bool:
    return value_or_none(kind, text, notation) is not None


def read_url(text: str, base: str) -> str:
    if _PLAIN_ADDRESS.fullmatch(text):  # which is much quicker to tell than to join
        return text
    try:
        url = urljoin(base, text)
        runs_code = urlsplit(url).scheme in ("javascript", "vbscript", "data")
    except ValueError as error:
        raise Unreadable(f"not a URL ({error})") from None
    if runs_code:
        raise Unreadable("not an address")
    return url


def read_number(text: str, notation: Notation) -> int | float:
    amounts = amounts_in(text)
    if any(amount.multiplier for amount in amounts):  # "1.2k" is no count, and "5 m" may be a length
        raise Unreadable("the number is abbreviated")
    values = {amount.value(notation) for amount in amounts}
    if len(values) != 1:
        raise Unreadable("more than one number" if values else "no number")
    return values.pop()
