"""Texts that change only because time passes: ages and countdowns, in any language."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from monitor.extract import cldr
from monitor.extract.currencies import splits_a_word
from monitor.extract.lexicon import LEXICON
from monitor.extract.shapes import look_of

AGE = "…"
_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?!\d)\+? ?")
_SHORT_WORD = re.compile(r"\b[^\W\d_]{1,5} ")
_SPAN = re.compile(r"(?<![\d.,])(\d{1,3})\+? ?([^\s\d.,;:()]+)\.?")
_LONGEST = 24  # characters of an age on either side of its number
_FEW_WORDS = 6


@lru_cache(maxsize=32768)
def timeless(text: str) -> str:
    """With a stand-in for each age, such as "3 days ago" or "yesterday"."""
    is_short = text.count(" ") < _FEW_WORDS
    numbers = list(_NUMBER.finditer(text[:2000]))
    if not numbers:
        numbers = [word for word in _SHORT_WORD.finditer(text[:2000]) if LEXICON.is_label("one", word[0])]
    for number in reversed(numbers):
        text = _without_age(text, number.start(), number.end())
    if is_short and (words := LEXICON.says("just_now", text)):
        return re.sub(re.escape(words), AGE, text, flags=re.I)
    return text


def _without_age(text: str, start: int, end: int) -> str:
    ages = _ages()
    for stop in range(min(len(text), end + _LONGEST), end, -1):
        for lead in ages.get(text[end:stop].lower(), ()):
            head = text[:start].rstrip() if lead else text[:start]
            begin = len(head) - len(lead)
            if head[begin:].lower() == lead and not splits_a_word(text, stop):
                return text[:begin] + AGE + text[stop:].removeprefix(".")
    return text


@cache
def _ages() -> dict[str, list[str]]:
    """For the words after an age's number, those that may stand before it, the longest first."""
    leads = defaultdict(list)
    for age in sorted(cldr.table("ages"), key=len, reverse=True):
        before, _, after = age.partition("#")
        leads[after.strip()].append(before.strip())
    return dict(leads)


def has_only_aged(before: str, now: str) -> bool:
    """For two texts of one field that differ. A span of time that moves by one, or runs down, is a clock's."""
    old, new = timeless(before), timeless(now)
    if old == new or (old != before and new == now and look_of(now).date):  # "2 hours ago" has aged into a date
        return True
    (old_rest, old_spans), (new_rest, new_spans) = _spans_in(old), _spans_in(new)
    if not (old_spans or new_spans) or old_rest != new_rest:
        return False
    if AGE in old + new or len(old_spans) > 1 or len(new_spans) > 1 or LEXICON.says("countdown", now):
        return True
    (old_number, old_unit), (new_number, new_unit) = old_spans[0], new_spans[0]
    return abs(old_number - new_number) == 1 or (old_unit[0] != new_unit[0] and 1 in (old_number, new_number))


def _spans_in(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text with one stand-in for each run of spans of time, and the spans."""
    spans = []

    def stand_in(found: re.Match[str]) -> str:
        if found[2].lower() not in _units():
            return found[0]
        spans.append((int(found[1]), found[2].lower()))
        return AGE

    rest = re.sub(rf"{AGE}(?:,? ?{AGE})+", AGE, _SPAN.sub(stand_in, text))
    return rest, spans


@cache
def _units() -> frozenset[str]:
    """Most single letters are some language's unit of time, and likelier grams or litres."""
    units = (unit for unit in cldr.table("time_units") if len(unit) > 1 or not unit.isascii() or unit in "dhmjw")
    return frozenset(units)
