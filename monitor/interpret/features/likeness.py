"""Whether two texts are one value, however each is spelled."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from monitor.extract.shapes import letters_of, look_of
from monitor.fields.date import DATE
from monitor.fields.field_type import FieldType
from monitor.fields.number import NUMBER
from monitor.fields.price import PRICE

_START = 40  # letters that identify a text, which one design may cut shorter than another
_ISO_DURATION = re.compile(r"P(?:0[YMD])*T(?:(\d+)H)?(?:(\d+)M)?(?:\d+S)?")
_SPAN = re.compile(r"(\d{1,4}) ?([^\W\d]+)")
_HOURS = ("h", "std", "stu", "or")
_SIZE_OR_TYPE = re.compile(r"[-_]\d+x\d+(?=\.)|\.(?:html?|php|aspx?)$")


@lru_cache(maxsize=16384)
def spellings(text: str) -> frozenset[str]:
    """Forms that two spellings of one value have in common: how it starts, and the day, time or amount it gives."""
    look = look_of(text)
    if look.address and " " not in text:
        return frozenset({_last_step(text)})
    forms = {letters_of(text)[:_START]}
    if (minutes := _minutes(text)) is not None:
        forms.add(f"{minutes} minutes")
    kind: FieldType | None = DATE if look.date else PRICE if look.price else NUMBER if look.number else None
    if kind and (value := kind.value_of(text)) is not None:
        forms.add(f"={float(value):g}" if isinstance(value, int | float) else f"={value}")
    return frozenset(forms - {""})


def likeness(a: str, b: str) -> float:
    """From 0 to 1. A text that another only takes in is the less alike the more that one has beside it."""
    first, second = letters_of(a[:400]), letters_of(b[:400])
    if first == second:
        return 1.0
    shared = spellings(a) & spellings(b)
    if shared - {first[:_START]}:
        return 0.95
    ratio = fuzz.ratio(first, second) / 100
    return max(ratio, 0.8) if shared else ratio


def _last_step(address: str) -> str:
    """Of a path, with the query. Hosts, folders and a picture's size change with a redesign."""
    path, _, query = address.partition("#")[0].partition("?")
    return letters_of(_SIZE_OR_TYPE.sub("", path.rstrip("/").rpartition("/")[2]) + query) or address


def _minutes(text: str) -> int | None:
    if found := _ISO_DURATION.fullmatch(text):
        return 60 * int(found[1] or 0) + int(found[2] or 0)
    if not look_of(text).duration:
        return None
    return sum(int(count) * (60 if unit.lower().startswith(_HOURS) else 1) for count, unit in _SPAN.findall(text))
