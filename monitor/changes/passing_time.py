"""Texts that change only because time passes: ages and countdowns, in any language."""

import re
from collections.abc import Sequence
from functools import cache

from monitor.extract.ages import AGE, timeless
from monitor.extract.shapes import look_of
from monitor.fields import cldr
from monitor.pages.lexicon import LEXICON, is_marked

_SEPARATOR = re.compile(r" [·•|–—-] |, ")
_SPAN = re.compile(r"(?<![\d.,])(\d{1,3})\+? ?([^\s\d.,;:()]+)\.?")


def has_only_aged(before: str, now: str) -> bool:
    """For two texts of one field that differ. A short span of time that moves by one, or runs down, is a clock's."""
    before, now = _around_difference(before, now)
    old, new = timeless(before), timeless(now)
    if old == new:
        return True
    if (old != before) != (new != now):  # "2 hours ago" may age into "last week", or into a date
        other = now if old != before else before
        names_a_unit = any(len(word) > 2 and word in _units() for word in re.findall(r"\w+", other.lower()))
        if len(other) < 60 and (names_a_unit or (old != before and look_of(now).date)):
            return True
    (old_rest, old_spans), (new_rest, new_spans) = _spans_in(old), _spans_in(new)
    if not (old_spans or new_spans) or old_rest != new_rest:
        return False
    if AGE in old + new or LEXICON.says("countdown", now):
        return True
    if new_rest.count(AGE) > 1 or any(unit in cldr.table("months_and_years") for _, unit in old_spans + new_spans):
        return False  # a size, or a term
    (old_number, old_unit), (new_number, new_unit) = old_spans[0], new_spans[0]
    is_next_unit = old_unit[0] != new_unit[0] and 1 in (old_number, new_number)
    return max(len(old_spans), len(new_spans)) > 1 or abs(old_number - new_number) == 1 or is_next_unit


def are_bare_ages(name: str, texts: Sequence[str], moved: int) -> bool:
    """Such as "5 min." and "3 weeks". Without a name that says so, they have many units, and move by the handful."""
    if not all(map(is_a_span, texts[:3])):
        return False
    units = {unit[:2] for text in texts for _, unit in _spans_in(text)[1]}
    return is_marked("age_field", name) or (len(units) > 2 and moved > 1)


def is_a_span(text: str) -> bool:
    return _spans_in(timeless(text))[0] == AGE


def _around_difference(a: str, b: str) -> tuple[str, str]:
    """Of a line with several parts, the one that differs, if only one does."""
    first, second = _SEPARATOR.split(a), _SEPARATOR.split(b)
    differing = [pair for pair in zip(first, second) if pair[0] != pair[1]]
    return differing[0] if len(first) == len(second) and len(differing) == 1 else (a, b)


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
