"""Ages, such as "3 days ago", in any language that CLDR has."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from monitor.fields import cldr
from monitor.fields.currencies import splits_a_word
from monitor.pages.lexicon import LEXICON, expression_for, listed

AGE = "…"
_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?!\d)\+? ?")
_LONGEST = 24  # characters of an age on either side of its number
_FEW_WORDS = 6


@lru_cache(maxsize=32768)
def timeless(text: str) -> str:
    """With a stand-in for each age, such as "3 days ago" or "yesterday"."""
    if text.count(" ") < 2 * _FEW_WORDS and (exact := _rounding().sub("", text)) != text:
        rest = _timeless(exact.strip())
        if rest != exact.strip():
            return rest
    return _timeless(text)


def _timeless(text: str) -> str:
    is_short = text.count(" ") < _FEW_WORDS
    numbers = list(_NUMBER.finditer(text[:2000]))
    if not numbers:
        numbers = list(_word_for_one().finditer(text[:2000]))
    for number in reversed(numbers):
        text = _without_age(text, number.start(), number.end())
    if is_short and (words := LEXICON.says("just_now", text)):
        return re.sub(re.escape(words), AGE, text, flags=re.I)
    return text


def _without_age(text: str, start: int, end: int) -> str:
    ages = _ages()
    for stop in range(min(len(text), end + _LONGEST), end, -1):
        for lead in ages.get(text[end:stop].lower().replace(".", ""), ()):
            head = text[:start].rstrip() if lead else text[:start]
            begin = len(head) - len(lead)
            if head[begin:].lower() == lead and not splits_a_word(text, stop):
                return text[:begin] + AGE + text[stop:].removeprefix(".")
    return text


@cache
def _rounding() -> re.Pattern[str]:
    return re.compile(rf"(?:{expression_for('roughly')})[ '’-]?", re.I)


@cache
def _word_for_one() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{expression_for('one')}) ", re.I)


@cache
def _ages() -> dict[str, list[str]]:
    """For the words after an age's number, those that may stand before it, the longest first."""
    leads = defaultdict(list)
    for age in sorted([*cldr.table("ages"), *listed("ages")], key=len, reverse=True):
        before, _, after = age.partition("#")
        leads[after.strip().replace(".", "")].append(before.strip())
    return dict(leads)
