"""What a value's text looks like, apart from what it says."""

import itertools
import math
import os
import re
from functools import lru_cache
from typing import NamedTuple

from monitor.extract.ages import timeless
from monitor.fields.amounts import money_in

_MONTH = (
    r"\b(?:jan|gen|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[iyg]|ju[nli]|giu|lug|a[uo]g|ago|août|se[pt]|o[ckt]t|nov|d[eéi][cz])"
    r"[^\W\d]{0,7}\.?"
)
_DATE = re.compile(
    r"(?<![\d-])(?:(?:19|20)\d\d ?[-/.年] ?[01]?\d ?[-/.月] ?[0-3]?\d"
    r"|[0-3]?\d([-/.]) ?[0-3]?\d\1 ?(?:19|20)?\d\d)(?![\d-])"
    rf"|{_MONTH},? ?\d|\d(?:\w\w|\.)?[ -](?:de )?{_MONTH}(?!\w)|\bago\b",
    re.I,
)
_DURATION = re.compile(r"\d ?(?:m|h|mn|mins?|minut\w*|hrs?|hours?|heures?|std|stunden?|or[ae])\b(?! ago)", re.I)
_NUMBER = re.compile(r"\(?[\d.,\s]+[kKM+%]?\)?")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,4}(?:[/›]|\s[›>]|$)|/\S+$")
_WORDS = re.compile(r"[A-Z]?[a-zß-ÿ]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_NO_LETTERS = re.compile(r"[\W_]+")
_DENSE_SCRIPT = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


class Look(NamedTuple):
    """Each is a share from 0 to 1, but for the two logarithms."""

    length: float
    word_count: float
    digits: float
    capitals: float
    punctuation: float
    date: float
    price: float
    number: float
    duration: float
    address: float
    sentence: float
    trail: float  # a breadcrumb


KINDS = ("date", "price", "number", "duration", "address")


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        self[code] = kind = "9" if char.isdigit() else "A" if char.isupper() else "a" if char.isalpha() else char
        return kind


_CLASSES = _Classes()
_LETTER_RUNS = re.compile(r"(?<=a)a+|(?<=AA)A+|(?<=99999)9+")
_SHAPE_PARTS = re.compile(r"[Aa]+|9+|[^ ]")


@lru_cache(maxsize=16384)
def look_of(text: str) -> Look:
    head = text[:200]
    pattern, size = head.translate(_CLASSES), len(head) or 1
    digits, capitals, small, spaces = map(pattern.count, "9Aa ")
    # A character of Chinese, Japanese or Korean says about as much as two and a half letters.
    dense = 0 if head.isascii() else len(_DENSE_SCRIPT.findall(head)) / size
    short = len(text) <= 60
    return Look(
        length=math.log1p(len(text) * (1 + 1.5 * dense)),
        word_count=math.log1p(text.count(" ") + len(text) * dense / 2),
        digits=digits / size,
        capitals=capitals / size,
        punctuation=(size - digits - capitals - small - spaces) / size,
        date=short and (bool(_DATE.search(text)) or timeless(text) != text),
        price=len(text) <= 40 and digits > 0 and bool(money_in(text)),
        number=short and digits > 0 and bool(_NUMBER.fullmatch(text)),
        duration=len(text) <= 30 and digits > 0 and bool(_DURATION.search(text)),
        address=bool(_ADDRESS.match(head)),
        sentence=spaces > 3 and text[-1] in ".…!?。",
        trail=" › " in head or " > " in head or " » " in head,
    )


@lru_cache(maxsize=16384)
def shapes_of(text: str) -> frozenset[str]:
    """Neighbouring runs of like characters: "No. 21-305" has "^ Aa", "Aa .", ". 99", "99 -", "- 999" and "999 $"."""
    parts = ["^", *_SHAPE_PARTS.findall(_LETTER_RUNS.sub("", text[:80].translate(_CLASSES))), "$"]
    return frozenset(f"{a} {b}" for a, b in itertools.pairwise(parts))


@lru_cache(maxsize=32768)
def words_of(text: str) -> frozenset[str]:
    """Words cut to four letters, so that prepTime, preparation and prep-time agree."""
    return frozenset(word[:4].casefold() for word in _WORDS.findall(text[:200]))


def plain(text: str) -> str:
    """The form in which values are compared: no case, no white space."""
    return "".join(text.casefold().split())


def common_ends(texts: list[str]) -> tuple[str, str]:
    """What they all begin with, and what they all end with."""
    return os.path.commonprefix(texts), os.path.commonprefix([text[::-1] for text in texts])[::-1]


def letters_of(text: str) -> str:
    """Its letters and digits alone, without case."""
    return _NO_LETTERS.sub("", text.casefold())
