"""Dates, in any language that CLDR has."""

import datetime
import re
import unicodedata
from functools import cache

from babel import Locale

from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation, Unreadable

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/-])")
_WORD = r"([^\W\d_]{3,})\.?"
_DAY = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_DAY_MONTH_YEAR = re.compile(rf"{_DAY}[ -](?:de |of )?{_WORD},?[ -](?:de )?(\d{{4}})(?!\d)")
_MONTH_DAY_YEAR = re.compile(rf"\b{_WORD} {_DAY},? (\d{{4}})(?!\d)")
_TIME = re.compile(r"(?<![\d:+-])([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?: ?([ap])\.?m\b)?", re.I)
_YEARS = range(1500, 2200)  # the Hijri and Persian calendars are below it, and the Buddhist one above
_COMMON_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "ru", "tr")


class Date(FieldType):
    description = "a date"

    def read(self, text: str, notation: Notation) -> str:
        text = unicodedata.normalize("NFKC", text)
        found = [(int(year), int(month), int(day)) for year, month, day in _YEAR_FIRST.findall(text)]
        found += [_numeric_date(a, mark, b, year, notation.locale) for a, mark, b, year in _YEAR_LAST.findall(text)]
        named = _DAY_MONTH_YEAR.findall(text) + [(day, name, year) for name, day, year in _MONTH_DAY_YEAR.findall(text)]
        found += [(int(year), month, int(day)) for day, name, year in named if (month := _month(name, notation))]
        if len(set(found)) != 1:
            raise Unreadable("more than one date" if found else "no day, month and year")
        if found[0][0] not in _YEARS:
            raise Unreadable("the year is mistyped, or of another calendar")
        try:
            return datetime.date(*found[0]).isoformat()
        except ValueError:
            raise Unreadable("no such date") from None

    def same(self, before: str, now: str) -> bool:
        """Return whether they give no two different times of day."""
        return len({time_of_day(before), time_of_day(now)} - {""}) < 2


DATE = Date()


def time_of_day(text: str) -> str:
    """Such as "17:30", or nothing if the text has none."""
    if not (found := _TIME.search(text)):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return f"{hour:02}:{found[2]}"


def _numeric_date(first: str, mark: str, second: str, year: str, locale: str | None) -> tuple[int, int, int]:
    """A page's language does not settle the order: many a British site says that it is in American English."""
    a = int(first)
    b = int(second)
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


def _month(name: str, notation: Notation) -> int | None:
    languages = [notation.locale or notation.page_locale or "en", "en"]
    if not notation.locale:
        languages += _COMMON_LANGUAGES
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
