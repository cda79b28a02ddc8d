"""Typed values. What cannot be read with certainty is refused with a reason, never guessed."""

import datetime
import re
import unicodedata
from functools import cache
from typing import Literal
from urllib.parse import urljoin, urlsplit

from babel import Locale
from babel.numbers import get_currency_symbol, get_decimal_symbol, list_currencies

FieldType = Literal["text", "url", "number", "price", "date"]
Value = str | int | float | None

_NUMBER = re.compile(r"(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*")
_SIGNS = "$€£¥￥₹₽₩₺₪₫₴₦฿₱円元원"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[{_SIGNS}]|(?<![^\W\d])(?:[A-Z]{{3}}|kr|zł|Kč|Ft|lei|руб|Rs|Rp|Fr|[Ee]uros?)(?![^\W\d]))"
_CURRENCY_BEFORE = re.compile(rf"({_CURRENCY})\.? ?[-−]?$")
_CURRENCY_AFTER = re.compile(rf"(?:[.,][-–])? ?({_CURRENCY})")
_MINUS = re.compile(rf"(?:^|[\s(:{_SIGNS}])[-−](?:{_CURRENCY} ?)?$")
_MULTIPLIER = re.compile(
    r"[kKMB]\b|\s?(?:mio|mrd|mn|bn|million\w*|billion\w*|thousand|lakh|crore|[万萬億亿千만])\b", re.I
)
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/-])")
_WORD = r"([^\W\d_]{3,})\.?"
_DAY = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_DAY_MONTH_YEAR = re.compile(rf"{_DAY}[ -](?:de |of )?{_WORD},?[ -](?:de )?(\d{{4}})(?!\d)")
_MONTH_DAY_YEAR = re.compile(rf"\b{_WORD} {_DAY},? (\d{{4}})(?!\d)")
_COMMON_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "ru", "tr")


class Unreadable(ValueError):
    pass


def read(kind: FieldType, text: str, base: str, locale: str | None) -> Value:
    match kind:
        case "text":
            return text
        case "url":
            return read_url(text, base)
        case "number":
            return read_number(text, locale)
        case "price":
            return read_price(text, locale)
        case "date":
            return read_date(text, locale)


def is_readable(kind: FieldType, text: str, locale: str | None) -> bool:
    try:
        read(kind, text, "", locale)
    except Unreadable:
        return False
    return True


def read_url(text: str, base: str) -> str:
    try:
        url = urljoin(base, text)
        runs_code = urlsplit(url).scheme in ("javascript", "vbscript", "data")
    except ValueError as error:
        raise Unreadable(f"not a URL ({error})") from None
    if runs_code:
        raise Unreadable("not an address")
    return url


def read_number(text: str, locale: str | None) -> int | float:
    return _only({_number(match, locale) for match in _NUMBER.finditer(text)}, "number")


def read_price(text: str, locale: str | None) -> int | float:
    if _NUMBER.fullmatch(text):
        return read_number(text, locale)
    matches = list(_NUMBER.finditer(text))
    amounts = {_number(match, locale, currency) for match in matches if (currency := _currency_at(match))}
    if amounts and any(not _currency_at(match) and text[match.end() :][:1] != "%" for match in matches):
        raise Unreadable("another number stands beside the price")
    return _only(amounts, "price")


def currency_of(text: str) -> str | None:
    """The sign or code beside the first amount, as the site writes it."""
    return next(filter(None, map(_currency_at, _NUMBER.finditer(text))), None)


def is_currency(found: str | None, wanted: str) -> bool:
    """A code matches its sign: € is EUR, and $ may be any dollar."""
    return any(
        a == b or (len(b) == 3 and b.isupper() and get_currency_symbol(b, "en").endswith(a))
        for a, b in ((found, wanted), (wanted, found))
        if a and b
    )


def _currency_at(number: re.Match[str]) -> str | None:
    text, start = number.string, number.start()
    for found in _CURRENCY_BEFORE.search(text, max(0, start - 8), start), _CURRENCY_AFTER.match(text, number.end()):
        if found and (not re.fullmatch("[A-Z]{3}", found[1]) or found[1] in _currency_codes()):
            return found[1]
    return None


@cache
def _currency_codes() -> set[str]:
    return list_currencies()


def _only(values: set[int | float], what: str) -> int | float:
    if len(values) != 1:
        raise Unreadable(f"more than one {what}" if values else f"no {what}")
    return values.pop()


def _number(match: re.Match[str], locale: str | None, currency: str | None = None) -> int | float:
    text, digits = match.string, re.sub("[ '’]", "", match[0])
    if len(digits) > 30:
        raise Unreadable("too many digits")
    if _MULTIPLIER.match(text, match.end()):
        raise Unreadable("the number is abbreviated")
    decimal = _decimal_mark(digits, locale, currency)
    whole, _, fraction = digits.rpartition(decimal) if decimal else (digits, "", "")
    if not re.fullmatch(r"\d*|\d{1,3}(?:([.,])\d{2,3}(?=\1))*[.,]\d{3}", whole) or (decimal and decimal in whole):
        raise Unreadable("the digits are grouped oddly")
    sign = -1 if _MINUS.search(text, max(0, match.start() - 8), match.start()) else 1
    whole = re.sub("[.,]", "", whole) or "0"
    return sign * (float(f"{whole}.{fraction}") if fraction and int(fraction) else int(whole))


def _decimal_mark(digits: str, locale: str | None, currency: str | None) -> str | None:
    marks = re.findall("[.,]", digits)
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return None
    mark: str = marks[-1]
    before, _, after = digits.rpartition(mark)
    if len(marks) > 1 or len(after) != 3 or not 1 <= len(before.lstrip("0")) <= 3:
        return mark
    if locale:
        return mark if get_decimal_symbol(locale) == mark else None
    if mark == "," and currency and currency[-1] in "$£¥￥₹₩円元원" and currency != "R$":
        return None  # these currencies group by commas or have no thousandths
    raise Unreadable(f"'{mark}' may mark decimals or thousands; set the site's locale")


def read_date(text: str, locale: str | None) -> str:
    text = unicodedata.normalize("NFKC", text)
    found = [(int(year), int(month), int(day)) for year, month, day in _YEAR_FIRST.findall(text)]
    found += [_numeric_date(a, mark, b, year, locale) for a, mark, b, year in _YEAR_LAST.findall(text)]
    named = _DAY_MONTH_YEAR.findall(text) + [(day, name, year) for name, day, year in _MONTH_DAY_YEAR.findall(text)]
    found += [(int(year), month, int(day)) for day, name, year in named if (month := _month(name, locale))]
    if len(set(found)) != 1:
        raise Unreadable("more than one date" if found else "no day, month and year")
    try:
        return datetime.date(*found[0]).isoformat()
    except ValueError:
        raise Unreadable("no such date") from None


def _numeric_date(first: str, mark: str, second: str, year: str, locale: str | None) -> tuple[int, int, int]:
    a, b = int(first), int(second)
    order = re.sub("[^yMd]", "", Locale.parse(locale).date_formats["short"].pattern) if locale else ""
    if len(year) == 2 and order[:1] in ("", "y"):
        raise Unreadable("any of its numbers may be the year; set the site's locale")
    if order[:1] in ("d", "M"):
        day_first = order[0] == "d"
    elif max(a, b) > 12 or a == b or mark == ".":
        day_first = b <= 12
    else:
        raise Unreadable("the day or the month may come first; set the site's locale")
    full_year = int(year) if len(year) == 4 else datetime.datetime.strptime(year, "%y").year
    return (full_year, b, a) if day_first else (full_year, a, b)


def _month(name: str, locale: str | None) -> int | None:
    languages = (locale, "en") if locale else ("en", *_COMMON_LANGUAGES)
    return next(filter(None, (_month_names(language).get(name.casefold()) for language in languages)), None)


@cache
def _month_names(language: str) -> dict[str, int]:
    months = Locale.parse(language).months
    names = {
        name.casefold().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in months[context][width].items()
    }
    return names | {"sept": 9}
