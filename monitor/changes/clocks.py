"""A page's text that differs only in what its clocks say."""

import re
from datetime import date, datetime

from monitor.extract.ages import timeless
from monitor.fields.date import DATE

_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?(?![\d:])(?: ?[ap]\.?m\b)?", re.I)
_HALF_A_DAY = 12 * 60  # minutes
_SLACK = 1.25
_MOST_WORDS_WITH_AN_AGE = 8  # in a sentence, "3 years ago" is meant
_MOST_WORDS_OF_A_DATE = 4


def has_only_ticked(old: str, new: str, then: datetime, now: datetime) -> bool:
    """`then` is when the old text was first read. An opening hour does not move just as far as time has."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    differing = (pair for pair in zip(old_lines, new_lines) if pair[0] != pair[1])
    return len(old_lines) == len(new_lines) and all(_has_ticked(*pair, then, now) for pair in differing)


def _has_ticked(old: str, new: str, then: datetime, now: datetime) -> bool:
    old_times, new_times = list(_TIME.finditer(old)), list(_TIME.finditer(new))
    minutes = (now - then).total_seconds() / 60
    if len(old_times) != len(new_times) or not all(_has_run(*pair, minutes) for pair in zip(old_times, new_times)):
        return False
    old, new = _TIME.sub(" ", old), _TIME.sub(" ", new)
    if len(new.split()) <= _MOST_WORDS_WITH_AN_AGE:
        old, new = timeless(old), timeless(new)
    old_words, new_words = old.split(), new.split()
    if len(old_words) != len(new_words) or sum(a != b for a, b in zip(old_words, new_words)) > _MOST_WORDS_OF_A_DATE:
        return False
    days = [_day_in(old), _day_in(new)]
    is_today = all(day and abs((day - moment.date()).days) <= 1 for day, moment in zip(days, (then, now)))
    return old_words == new_words or (is_today and days[0] != days[1])


def _has_run(old: re.Match[str], new: re.Match[str], minutes: float) -> bool:
    """Hardly any time that a person sets has odd seconds."""
    shift = 60 * (int(new[1]) - int(old[1])) + int(new[2]) - int(old[2])
    drift = (shift - minutes + _SLACK) % _HALF_A_DAY
    has_odd_seconds = not {old[3], new[3]} <= {None, ":00"}
    return old[0] == new[0] or has_odd_seconds or drift <= 2 * _SLACK


def _day_in(text: str) -> date | None:
    day = DATE.value_of(text)
    return date.fromisoformat(day) if isinstance(day, str) else None
