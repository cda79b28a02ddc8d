"""The types that a wrapper can name: the built-in ones, and those of installed packages."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points

from monitor.errors import did_you_mean
from monitor.fields.date import DATE
from monitor.fields.field_type import FieldType
from monitor.fields.number import NUMBER
from monitor.fields.price import PRICE
from monitor.fields.stock import STOCK
from monitor.fields.text import TEXT
from monitor.fields.url import URL

_BUILT_IN = {"text": TEXT, "price": PRICE, "number": NUMBER, "date": DATE, "url": URL, "stock": STOCK}


def type_names() -> list[str]:
    return [*_BUILT_IN, *sorted(_installed().names - _BUILT_IN.keys())]


@cache
def type_named(name: str) -> FieldType:
    """Return the type, or raise ValueError. Packages are looked through only for a name that is not built in."""
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    if name not in _installed().names:
        hint = did_you_mean(name, type_names()) or f"; the types are {', '.join(type_names())}"
        raise ValueError(f"there is no type {name!r}{hint}")
    entry = _installed()[name]
    try:
        found = entry.load()()
    except Exception as error:  # of another package's code
        raise ValueError(f"the type {name!r} could not be loaded from {entry.value}: {error}") from error
    if not isinstance(found, FieldType):
        raise ValueError(f"the type {name!r} is no subclass of FieldType")
    return found


def _installed() -> EntryPoints:
    return entry_points(group="recordmon.field_types")
